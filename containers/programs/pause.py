"""Process 1 of a pod whose containers share their processes."""

import sys

from ..launcher.client import Command, Launcher
from ..runtime import Stdio
from .bubblewrap import Boxed, discard

# The pod's /proc, among the host's files as the pause process sees them. No container is given what lies there.
POD_PROC = "/proc/fs"
_OPTIONS = ("--unshare-pid", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL", "--dev-bind", "/", "/")
# Orphans need no reaping when SIGCHLD is ignored, and process 1 gets no signal that it does not handle.
_PROGRAM = "from signal import *; signal(SIGCHLD, SIG_IGN); signal(SIGINT, SIG_DFL); pause()"


def start_pause(launcher: Launcher, bubblewrap: str, namespace: int) -> Boxed:
    """It stays in the launcher's user namespace, so no container can look into it. Raises StartError."""
    command = Command([sys.executable, "-I", "-S", "-c", _PROGRAM], {}, namespace=namespace)
    return Boxed(launcher, [bubblewrap, *_OPTIONS, "--proc", POD_PROC], command, Stdio(discard, discard))
