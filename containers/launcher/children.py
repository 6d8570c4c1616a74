"""The processes that the launcher has started. Each leads a session, and has a pipe on which its end is reported."""

import fcntl
import os
import signal
import subprocess
import termios
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from . import linux
from .wire import Message

_NAMESPACES = ("net", "ipc", "uts", "pid", "mnt", "user")  # the user's last, as it ends the right to enter others


class Children:
    def __init__(self) -> None:
        self._running: dict[int, tuple[subprocess.Popen[bytes], int]] = {}

    def spawn(self, request: Message, descriptors: list[int]) -> int:
        """The descriptors are the report, the three standard streams, and one for each number in `argv`."""
        report, stdin, stdout, stderr, *others = descriptors
        numbers = map(str, others)
        prepare = _joining(request) if request["beside"] else partial(_become_child, request["tty"], request["among"])
        child = subprocess.Popen(
            [word if isinstance(word, str) else next(numbers) for word in request["argv"]],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=others,
            env=request["env"],
            cwd=None if request["beside"] else request["folder"],
            start_new_session=True,
            preexec_fn=prepare,
        )
        self._running[child.pid] = child, os.dup(report)
        return child.pid

    def signal(self, pid: int, number: int) -> None:
        if pid in self._running:
            _signal_group(pid, number)

    def reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                self._report(*ended)

    def _report(self, pid: int, status: int) -> None:
        if pid in self._running:
            child, report = self._running.pop(pid)
            child.returncode = _exit_code(status)
            _signal_group(pid, signal.SIGKILL)  # a container ends with its first process
            with suppress(BrokenPipeError):
                os.write(report, bytes([child.returncode]))
            os.close(report)

    def kill_all(self) -> None:
        """Each death may leave the launcher new orphans."""
        for pid in self._running:
            _signal_group(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                for pid in linux.children_of(os.getpid()):
                    os.kill(pid, signal.SIGKILL)
                os.wait()


def _become_child(tty: bool, among: int = 0) -> None:
    linux.die_with_parent()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):  # ignored under nohup, or in the background
        signal.signal(number, signal.SIG_DFL)
    if among:
        _enter(among, ("pid", "mnt"))
    if tty:
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def _joining(request: Message) -> Callable[[], None]:
    """What puts a new child into a running container, with no more rights than the container's own process."""
    lacked = linux.capabilities_lacked_by(request["beside"])

    def join() -> None:
        linux.die_with_parent()
        _enter(request["beside"], _NAMESPACES)
        # Only a new process is in the PID namespace. This one stays outside, and passes on its exit code.
        if inside := os.fork():
            os.closerange(0, os.sysconf("SC_OPEN_MAX"))
            os._exit(_exit_code(os.waitpid(inside, 0)[1]))
        os.setsid()
        _become_child(request["tty"])
        with suppress(OSError):
            os.chdir(request["folder"])
        linux.give_up(lacked)

    return join


def _enter(pid: int, kinds: tuple[str, ...]) -> None:
    for namespace in [os.open(f"/proc/{pid}/ns/{kind}", os.O_RDONLY) for kind in kinds]:
        linux.enter(namespace)


def _exit_code(status: int) -> int:
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _signal_group(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, number)
