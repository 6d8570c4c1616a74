"""`kubesim envtest`."""

import shlex
import shutil
import sys
from pathlib import Path

from .console import CommandError, tell

_MARK = "# Written by `kubesim envtest`."
_MODULES = {"etcd": "kubesim.fixture.envtest.etcd", "kube-apiserver": "kubesim.fixture.envtest.apiserver"}


def envtest(folder: Path, /) -> None:
    """Write stand-ins for etcd and kube-apiserver, so that a Go suite that uses envtest runs on kubesim.

    Run the suite with KUBEBUILDER_ASSETS set to the folder. No controllers run unless KUBESIM_CONTROLLERS names them.

    Parameters
    ----------
    folder
        Where to write them. It is created if need be.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in (folder / name for name in _MODULES):
            if path.exists() and _MARK.encode() not in path.read_bytes()[:100]:
                raise CommandError(f"{path} exists and is not kubesim's; choose another folder")
        for name, module in _MODULES.items():
            # -P, because a folder of the suite may have the name of a Python module.
            (folder / name).write_text(f'#!/bin/sh\n{_MARK}\nexec {shlex.quote(sys.executable)} -P -m {module} "$@"\n')
            (folder / name).chmod(0o755)
        _link_kubectl(folder / "kubectl")
    except OSError as error:
        raise CommandError(f"cannot write {error.filename}: {error.strerror}") from None
    print(f"export KUBEBUILDER_ASSETS={shlex.quote(str(folder.absolute()))}")


def _link_kubectl(link: Path) -> None:
    if link.exists():
        return
    if kubectl := shutil.which("kubectl"):
        link.unlink(missing_ok=True)  # one whose target has gone
        link.symlink_to(Path(kubectl).absolute())
    else:
        tell(f"kubectl is not on PATH; if the suite runs it, put it at {link}")
