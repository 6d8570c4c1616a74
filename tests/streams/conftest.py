import os
import shutil
import subprocess

import pytest

from support.http import Api
from support.programs import require
from support.streams import serve_connections, start_pod


@pytest.fixture
def api(kube):
    with Api(kube.kubeconfig) as client:
        yield client


@pytest.fixture
def shell(kube):
    """The pod `web`, with a few commands."""

    @kube.on_exec(image="web")
    def run(c):
        command, *arguments = c.argv
        if command == "cat":
            shutil.copyfileobj(c.stdin, c.stdout)
        elif command == "size":
            c.stdin.readline()
            c.stderr.write(f"{c.tty} {c.terminal_size}".encode())
        elif command == "exit":
            c.stdout.write(b"out")
            c.stderr.write(b"err")
            return int(arguments[0])
        return 0

    start_pod(kube)


@pytest.fixture
def echo(kube):
    """The pod `web`, which answers one line on port 7, in capitals."""

    def shout(connection, _):
        with connection.makefile("rb") as file:
            connection.sendall(file.readline().upper())

    kube.container(image="web")(lambda c: serve_connections(c.listen(7), shout))
    start_pod(kube)


@pytest.fixture(params=["websockets", "spdy"])
def kubectl(kube, request):
    """Starts one."""
    require("kubectl")
    switch = str(request.param == "websockets").lower()
    switches = {f"KUBECTL_{name}_WEBSOCKETS": switch for name in ("REMOTE_COMMAND", "PORT_FORWARD")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return lambda *arguments: subprocess.Popen(["kubectl", *arguments], env=os.environ | switches, **pipes)
