"""`kubesim envtest`."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from ..fixture.envtest import STAND_INS
from ..registry.catalog.feature_gates import served_version
from .console import CommandError, tell

_MARK = "# Written by `kubesim envtest`."
_VERSION = "KUBESIM_KUBERNETES_VERSION"
_LARGEST_STAND_IN = 2**20
_ON_WINDOWS = sys.platform == "win32"


def envtest(folder: Path, /, *, kubernetes_version: str = "") -> None:
    """Write stand-ins for etcd and kube-apiserver, so that a Go suite that uses envtest runs on kubesim.

    Run the suite with the variables that this prints. No controllers run unless KUBESIM_CONTROLLERS names them.

    Parameters
    ----------
    folder
        Where to write them. It is created if need be.
    kubernetes_version
        The version that they serve, unless KUBESIM_KUBERNETES_VERSION names another. The default is 1.34.
    """
    version = kubernetes_version and served_version(kubernetes_version)
    folder = folder.absolute()
    programs = {name: folder / (f"{name}.exe" if _ON_WINDOWS else name) for name in (*STAND_INS, "kubectl")}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in (programs[name] for name in STAND_INS):
            if path.exists() and not _is_stand_in(path):
                raise CommandError(f"{path} exists and is not kubesim's; choose another folder")
        for name, module in STAND_INS.items():
            programs[name].write_bytes(_launcher() if _ON_WINDOWS else _script(module, version))
            programs[name].chmod(0o755)
        _provide_kubectl(programs["kubectl"])
    except OSError as error:
        raise CommandError(f"cannot write {error.filename}: {error.strerror}") from None
    print(_export("KUBEBUILDER_ASSETS", folder))
    if version and _ON_WINDOWS:  # where the stand-ins are no scripts
        print(_export(_VERSION, version))
    # These win over KUBEBUILDER_ASSETS, which the Makefiles of most operators set themselves.
    for name, path in programs.items():
        if path.exists():
            print(_export(f"TEST_ASSET_{name.upper().replace('-', '_')}", path))


def _is_stand_in(path: Path) -> bool:
    if path.stat().st_size > _LARGEST_STAND_IN:
        return False
    content = path.read_bytes()
    return _MARK.encode() in content or b"kubesim.cli.main" in content


def _script(module: str, version: str) -> bytes:
    default = f'export {_VERSION}="${{{_VERSION}:-{version}}}"\n' if version else ""
    # -P, because a folder of the suite may have the name of a Python module.
    return os.fsencode(f'#!/bin/sh\n{_MARK}\n{default}exec {shlex.quote(sys.executable)} -P -m {module} "$@"\n')


def _launcher() -> bytes:
    """kubesim's own program, which acts as a stand-in when it has the name of one."""
    folders = sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent), os.environ.get("PATH", "")
    if (path := shutil.which("kubesim", path=os.pathsep.join(folders))) is None:
        raise CommandError("kubesim.exe is not on PATH, and the stand-ins are copies of it")
    return Path(path).read_bytes()


def _provide_kubectl(path: Path) -> None:
    if path.exists():
        return
    if (kubectl := shutil.which("kubectl")) is None:
        tell(f"kubectl is not on PATH; if the suite runs it, put it at {path}")
    elif _ON_WINDOWS:  # where a link takes a privilege
        shutil.copy(kubectl, path)
    else:
        path.unlink(missing_ok=True)  # a link whose target has gone
        path.symlink_to(Path(kubectl).absolute())


def _export(variable: str, path: Path | str) -> str:
    if _ON_WINDOWS and "SHELL" not in os.environ:
        return "$env:{} = '{}'".format(variable, str(path).replace("'", "''"))
    return f"export {variable}={shlex.quote(str(path))}"
