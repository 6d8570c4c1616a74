"""kubesim's side. Calls block the event loop, since each is a system call or two that waits for nothing."""

import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from . import wire

_PATIENCE = 60
# As a top-level package, so that none of kubesim is imported.
_START = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); from launcher.main import main; main()"


class Command(NamedTuple):
    argv: Sequence[str | int]  # a number is a descriptor, which the process inherits
    env: Mapping[str, str]
    folder: str = "/"
    namespace: int = 0  # the pod's, to start in
    beside: int = 0  # a process, whose container to start in
    among: int = 0  # a process, among whose processes and mounts its children are to be


class Launcher:
    def __init__(self, wrapper: Sequence[str]) -> None:
        """Start it under `wrapper`. Raises OSError, with what it printed."""
        self.scratch = Path(tempfile.mkdtemp(prefix="kubesim-programs-")).resolve()  # it removes this when it ends
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(_PATIENCE)
        with theirs:
            argv = [*wrapper, sys.executable, "-I", "-S", "-c", _START, str(self.scratch)]
            self._process = subprocess.Popen(
                argv,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                start_new_session=True,
            )
        try:
            wire.receive(self._channel)
        except OSError:
            shutil.rmtree(self.scratch, ignore_errors=True)
            raise OSError(0, self.close()) from None

    def create_namespace(self, sysctls: Mapping[str, str]) -> tuple[int, int]:
        """Its number, and a descriptor of its network, which the caller closes. Sysctls are named by their paths."""
        answer, (network,) = self._call({"verb": "create", "sysctls": sysctls})
        return answer["namespace"], network

    def remove_namespace(self, namespace: int) -> None:
        with suppress(ConnectionError):
            self._call({"verb": "remove", "namespace": namespace})

    def socket_in(self, namespace: int, family: int, kind: int) -> socket.socket:
        _, (descriptor,) = self._call({"verb": "socket", "namespace": namespace, "family": family, "kind": kind})
        made = socket.socket(fileno=descriptor)
        made.set_inheritable(False)
        made.setblocking(False)
        return made

    def spawn(self, command: Command, tty: bool, streams: Sequence[int]) -> int:
        """`streams` are a pipe for the exit code and the standard three."""
        descriptors = [*streams, *(word for word in command.argv if isinstance(word, int))]
        if len(descriptors) > wire.MAX_DESCRIPTORS:
            raise OSError(0, "too many mounts")
        pid: int = self._call({"verb": "spawn", **command._asdict(), "tty": tty}, descriptors)[0]["pid"]
        return pid

    def signal(self, pid: int, number: int) -> None:
        """To the group of a process that it spawned, if that still runs."""
        with suppress(ConnectionError):
            self._call({"verb": "signal", "pid": pid, "number": number})

    def close(self) -> str:
        """Returns once every program is dead, with what the launcher printed."""
        with self._channel, suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        return self._process.communicate()[1].decode(errors="replace").strip()

    def _call(self, request: wire.Message, descriptors: Sequence[int] = ()) -> tuple[wire.Message, list[int]]:
        try:
            wire.send(self._channel, request, descriptors)
            answer, made = wire.receive(self._channel)
        except OSError:
            self._channel.close()  # a late answer must not be taken for the next one
            raise ConnectionError(0, "the launcher has stopped") from None
        if "error" in answer:
            raise OSError(answer["errno"], answer["error"])
        return answer, made
