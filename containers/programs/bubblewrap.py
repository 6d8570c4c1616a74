"""Finds bubblewrap, and runs a container in it."""

import asyncio
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile

from ..launcher.client import Command, Launcher
from ..launcher.linux import children_of
from ..runtime import ExecNotServed, Process, StartError, Stdio
from .process import Child

_OLDEST = (0, 11)  # the first with overlays
# The launcher is root in a user namespace, from which it makes those of pods. It sees the host's files.
AROUND_LAUNCHER = shlex.split("--unshare-user --uid 0 --gid 0 --cap-add ALL --unshare-net --dev-bind / /")
ISOLATION = ("--unshare-user", "--unshare-uts", "--die-with-parent", "--cap-drop", "ALL", "--clearenv")
# Those of a usual container that mean something in a user namespace with one user.
ROOT_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "SYS_CHROOT")


def find() -> str:
    """Raises OSError, which says what is missing."""
    if sys.platform != "linux":
        raise OSError(0, "a sandbox needs Linux")
    if not (path := shutil.which("bwrap")):
        raise OSError(0, "bubblewrap (bwrap) is not on the PATH")
    version = subprocess.run([path, "--version"], capture_output=True, text=True, check=False).stdout.strip()
    if tuple(map(int, re.findall(r"\d+", version))) < _OLDEST:
        raise OSError(0, f"{path} is {version or 'broken'}, and 0.11 or later is needed")
    return os.path.abspath(path)


class Boxed(Child):
    """The launcher's child is bubblewrap, which passes on no signal. The container's first process is its child."""

    first = 0  # once it is set up
    serves_exec = False

    def __init__(self, launcher: Launcher, bubblewrap: Sequence[str | int], command: Command, stdio: Stdio) -> None:
        """`bubblewrap` is its path and its options. Raises StartError."""
        self._command = command
        self._complaint = b""
        self._has_init = "--unshare-pid" in bubblewrap and "--as-pid-1" not in bubblewrap
        # Behind a guard, bubblewrap is itself among the pod's processes, and reports an id that holds only there.
        self._reports_pods_id = bool(command.among) and "--" in bubblewrap
        with ExitStack() as theirs, ExitStack() as ours:
            (self._gate, gate), (self._info, info) = socket.socketpair(), socket.socketpair()
            for stack, end in ((ours, self._gate), (ours, self._info), (theirs, gate), (theirs, info)):
                stack.enter_context(end)
            self._gate.send(b".")
            variables = theirs.enter_context(TemporaryFile(buffering=0))
            os.pwrite(variables.fileno(), _as_options(command.env), 0)
            argv = [*bubblewrap, "--args", variables.fileno(), "--block-fd", gate.fileno(), "--info-fd", info.fileno()]
            outer = Command([*argv, "--", *command.argv], {}, namespace=command.namespace, among=command.among)
            super().__init__(launcher, outer, self._overheard(stdio))
            ours.pop_all()

    async def set_up(self) -> None:
        """Its last step is to read a byte from the gate. If it dies before, that is a reset. Raises StartError."""
        with self._gate, self._info:
            self._gate.setblocking(False)
            try:
                await asyncio.get_running_loop().sock_recv(self._gate, 1)
            except ConnectionResetError:
                await self.exited
                raise StartError(self._complaint.decode(errors="replace").strip()) from None
            reported = json.loads(self._info.recv(4096))["child-pid"]
        self.first = await self._grandchild() if self._reports_pods_id else reported

    async def _grandchild(self) -> int:
        """0 if it has ended already, and then the container no longer counts as running."""
        for inner in children_of(self.pid):
            for first in children_of(inner):
                return first
        await asyncio.wait([self._ended, self._attendant], return_when=asyncio.FIRST_COMPLETED)
        return 0

    async def exec(self, argv: Sequence[str], stdio: Stdio) -> Process:
        if not self.serves_exec:
            raise ExecNotServed("the program has no root or archive in which to run a command")
        if not self.is_running:
            raise StartError("cannot exec in a stopped container")
        env = {"TERM": "xterm", **self._command.env} if stdio.tty else self._command.env
        return Child(self._launcher, Command(argv, env, self._command.folder, beside=self.first), stdio)

    def _signal(self, number: int) -> None:
        if not self.first:
            super()._signal(signal.SIGKILL)
        elif self.is_running:
            behind_init = children_of(self.first)[:1] if self._has_init and number != signal.SIGKILL else []
            with suppress(ProcessLookupError):
                os.kill(behind_init[0] if behind_init else self.first, number)

    def _overheard(self, stdio: Stdio) -> Stdio:
        """What is said during the set-up is, after a failure, bubblewrap's reason."""
        write = stdio.stdout if stdio.tty else stdio.stderr

        async def overhear(data: bytes) -> None:
            if not self.first:
                self._complaint += data
            await write(data)

        return stdio._replace(stdout=overhear) if stdio.tty else stdio._replace(stderr=overhear)


def _as_options(env: Mapping[str, str]) -> bytes:
    """bubblewrap must not have the variables itself, as it starts outside, and `ps` must not show them."""
    words = [word for name, value in env.items() for word in ("--setenv", name, value)]
    if any("\0" in word for word in words):
        raise StartError("an environment variable contains a null byte")
    return b"".join(os.fsencode(word) + b"\0" for word in words)


async def discard(_: bytes) -> None: ...


async def try_out(launcher: Launcher, path: str) -> None:
    """The kernel, or the container that kubesim is in, may forbid a part of it. Raises OSError."""
    overlay = ("--overlay-src", str(launcher.scratch), "--tmp-overlay", str(launcher.scratch))
    options = (path, *ISOLATION, "--unshare-pid", "--ro-bind", "/", "/", *overlay, "--proc", "/proc", "--dev", "/dev")
    try:
        trial = Boxed(launcher, options, Command([path, "--version"], {}), Stdio(discard, discard))
        await trial.set_up()
    except StartError as error:
        raise OSError(0, str(error)) from None
    await trial.exited
