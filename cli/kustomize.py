"""`kubesim kustomize`."""

import sys

from ..manifests.kustomize.build import build
from ..registry.schema.yaml_text import dump_yaml


def kustomize(folder: str = ".", /) -> None:
    """Build a kustomization and print its objects as YAML.

    Parameters
    ----------
    folder
        The folder that holds the kustomization.
    """
    sys.stdout.buffer.write("---\n".join(map(dump_yaml, build(folder))).encode())
