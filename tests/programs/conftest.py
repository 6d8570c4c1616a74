import pytest

import kubesim

from support.sandbox import PYTHON, make_root, require_sandbox


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    require_sandbox()
    return make_root(tmp_path_factory.mktemp("root"))


@pytest.fixture(scope="module")
def boxed(root):
    """A cluster in which the image `shell` is a root folder, and `python` and `sh` are commands."""
    shell = {"root": root, "entrypoint": ["sh", "-c"], "cmd": ["echo usual"]}
    with kubesim.Cluster(programs={"shell": shell, "python": PYTHON, "sh": "sh -c"}, sandbox="on", nodes=2) as kube:
        yield kube
