"""Answers kubesim on its standard input until that closes, which it also does when kubesim is killed."""

import os
import resource
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress

from . import linux, wire
from .children import Children
from .namespaces import Namespaces

_OPEN_FILES = 65536


class _Server:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._namespaces = Namespaces()
        self.children = Children()

    def serve(self) -> None:
        woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        wire.send(self._channel, {})
        while True:
            if woken in select.select([woken, self._channel.fileno()], [], [])[0]:
                os.read(woken, 4096)
                self.children.reap()
            else:
                self._answer(*wire.receive(self._channel))

    def _answer(self, request: wire.Message, given: list[int]) -> None:
        try:
            answer, made = self._do(request, given)
        except OSError as error:
            answer, made = {"errno": error.errno, "error": error.strerror}, []
        except (ValueError, subprocess.SubprocessError) as error:
            answer, made = {"errno": 0, "error": str(error)}, []
        wire.send(self._channel, answer, made)
        for descriptor in (*given, *made):
            os.close(descriptor)

    def _do(self, request: wire.Message, given: list[int]) -> tuple[wire.Message, list[int]]:
        match request["verb"]:
            case "create":
                number, network = self._namespaces.create(request["sysctls"])
                return {"namespace": number}, [network]
            case "socket":
                return {}, [self._namespaces.socket(request["namespace"], request["family"], request["kind"])]
            case "spawn":
                if request["namespace"]:
                    self._namespaces.enter(request["namespace"])
                return {"pid": self.children.spawn(request, given)}, []
            case "signal":
                self.children.signal(request["pid"], request["number"])
            case "remove":
                self._namespaces.remove(request["namespace"])
        return {}, []


def main() -> None:
    """Its argument is a folder to remove at the end."""
    linux.adopt_orphans()
    with suppress(ValueError, OSError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, _OPEN_FILES), most))
    server = _Server(socket.socket(fileno=0))
    try:
        with suppress(ConnectionError):
            server.serve()
    finally:
        server.children.kill_all()
        import shutil  # not on the way to the first program

        shutil.rmtree(sys.argv[1], ignore_errors=True)
