import base64
import io
import json
import queue
import random
import tarfile
from contextlib import ExitStack

import pytest
import websocket

from support.streams import PODS, SpdyEncoder, header_block, messages, open_websocket, read_frame, start_pod, upgraded

V5, V4 = "v5.channel.k8s.io", "v4.channel.k8s.io"
EXEC = f"{PODS}/web/exec?stdout=1&stderr=1&command="
SPDY = {"Upgrade": "SPDY/3.1", "X-Stream-Protocol-Version": V4}
SUCCESS = b'\x03{"metadata":{},"status":"Success"}'


def refusal(api, path, *protocols):
    with pytest.raises(websocket.WebSocketBadStatusException) as caught:
        open_websocket(api, path, *protocols)
    return caught.value.status_code, json.loads(caught.value.resp_body)["message"]


def test_kubectl_gets_both_outputs_and_the_exit_code(shell, kubectl):
    process = kubectl("exec", "web", "--", "exit", "3")

    assert process.communicate(timeout=60) == (b"out", b"errcommand terminated with exit code 3\n")
    assert process.returncode == 3


def test_kubectl_sends_more_than_the_buffers_hold_and_closes_stdin(shell, kubectl):
    data = random.Random(0).randbytes(3 * 2**20)

    assert kubectl("exec", "-i", "web", "--", "cat").communicate(data, timeout=60) == (data, b"")


def test_kubectl_copies_a_file_in_and_out(kube, kubectl, tmp_path):
    @kube.on_exec(image="web")
    def tar(c):
        if "-xmf" in c.argv:
            with tarfile.open(fileobj=io.BytesIO(c.stdin.read())) as archive:
                c.path("/note").write_bytes(archive.extractfile("note").read())
        elif c.argv[0] == "tar":
            with tarfile.open(fileobj=c.stdout, mode="w|") as archive:
                archive.add(c.path("/note"), "note")
        return int(c.argv[0] != "tar")

    start_pod(kube)
    (tmp_path / "sent").write_text("hello")

    for source, target in ((tmp_path / "sent", "web:note"), ("web:note", tmp_path / "back")):
        assert kubectl("cp", source, target).communicate(timeout=60) == (b"", b"")
    assert (tmp_path / "back").read_text() == "hello"


def test_kubectl_attaches_until_the_container_ends(kube, kubectl):
    kube.container(image="web")(lambda c: c.log(c.stdin.read().decode().upper()))
    kube.apply(
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "web"},
            "spec": {
                "restartPolicy": "Never",
                "containers": [{"name": "main", "image": "web", "stdin": True, "stdinOnce": True}],
            },
        }
    )
    kube.wait_for("pods", "web", condition="Ready")

    assert kubectl("attach", "-qi", "web").communicate(b"hello", timeout=60)[0] == b"HELLO\n"


def test_kubectl_is_told_that_nothing_serves_the_command(kube, kubectl):
    start_pod(kube)

    assert b"on_exec" in kubectl("exec", "web", "--", "ls").communicate(timeout=60)[1]


def test_official_client(shell):
    from kubernetes import client, config, stream

    config.load_kube_config()
    options = {"stdout": True, "stderr": True, "_preload_content": False}
    run = stream.stream(
        client.CoreV1Api().connect_get_namespaced_pod_exec, "web", "default", command=["exit", "4"], **options
    )
    run.run_forever(timeout=30)

    assert (run.read_stdout(), run.read_stderr(), run.returncode) == ("out", "err", 4)


def test_kr8s(shell):
    from kr8s.objects import Pod

    done = Pod.get("web").exec(["exit", "5"], check=False)

    assert (done.stdout, done.stderr, done.returncode) == (b"out", b"err", 5)


def test_v5_closes_stdin(api, shell):
    with open_websocket(api, EXEC + "cat&stdin=1", V5, V4) as socket:
        socket.send_binary(b"\x00hello")
        socket.send_binary(b"\x09no such channel")
        socket.send_binary(b"\xff\x00")

        assert (socket.subprotocol, messages(socket)) == (V5, [b"\x01hello", SUCCESS])


def test_base64_channels(api, shell):
    with open_websocket(api, EXEC + "exit&command=0", "v4.base64.channel.k8s.io") as socket:
        assert messages(socket) == ["1", "1b3V0", "2ZXJy", "3" + base64.b64encode(SUCCESS[1:]).decode()]


@pytest.mark.parametrize("protocols", [(), ("channel.k8s.io",)])
def test_before_v4_a_failure_is_plain_text(api, shell, protocols):
    with open_websocket(api, EXEC + "exit&command=2", *protocols) as socket:
        assert messages(socket)[-1].startswith(b"\x03command terminated with non-zero exit code")


def test_terminal_is_resized_and_has_one_output(api, shell):
    with open_websocket(api, EXEC + "size&stdin=1&tty=1", V5) as socket:
        socket.send_binary(b'\x04{"Width":80,"Height":24}\n{"Width":1')
        socket.send_binary(b'\x0420,"Height":40}\n')
        socket.ping()
        assert socket.recv_frame().opcode == websocket.ABNF.OPCODE_PONG
        socket.send_binary(b"\x00\n")

        assert messages(socket) == [b"\x01True (120, 40)", SUCCESS]


def test_command_gets_all_that_was_sent_before_the_client_hung_up(kube, api):
    received = queue.Queue()
    kube.on_exec(image="web")(lambda c: received.put(c.stdin.read()))
    start_pod(kube)

    with open_websocket(api, EXEC + "cat&stdin=1", V4) as socket:
        socket.send_binary(b"\x00last words")

    assert received.get(timeout=30) == b"last words"


def test_spdy_answers_pings_and_refuses_streams_that_were_not_asked_for(api, shell):
    spdy = SpdyEncoder()
    with upgraded(api, f"{PODS}/web/exec?stderr=1&command=exit&command=0", SPDY) as (_, file):
        file.write(spdy.control(6, (9).to_bytes(4)))
        for number, kind in ((1, "error"), (3, "stdin"), (5, "stderr")):
            file.write(spdy.open(number, header_block({"streamtype": kind})))
        file.flush()

        frames = [read_frame(file) for _ in range(6)]

    assert frames == [(6, 9), (2, 1), (3, 3), (2, 5), ("data", 5, b"err"), ("data", 1, SUCCESS[1:])]


def test_spdy_hangs_up_on_what_is_not_spdy(api, shell):
    with upgraded(api, EXEC + "cat", SPDY) as (head, file):
        file.write(b"\xff" * 8)
        file.flush()

        assert (head.split()[1], read_frame(file)) == ("101", None)


@pytest.mark.parametrize(
    ("path", "protocol", "code", "message"),
    [
        (EXEC + "cat", "v9.channel.k8s.io", 403, "unable to negotiate protocol"),
        (EXEC + "cat&container=other", V5, 400, "container other is not valid for pod web"),
        (f"{PODS}/web/exec?command=cat", V5, 400, "at least 1 of stdin, stdout, stderr"),
        (f"{PODS}/web/exec?stdout=1", V5, 400, "at least one command"),
        (f"{PODS}/web/portforward?ports=70000", V4, 400, "from 1 to 65535"),
        (f"{PODS}/web/portforward", V4, 400, '"port" is required'),
    ],
)
def test_refusals_come_before_the_upgrade(api, shell, path, protocol, code, message):
    refused = refusal(api, path, protocol)

    assert (refused[0], message in refused[1]) == (code, True)


def test_exec_in_a_container_that_has_ended(kube, api, shell):
    kube.set_outcome("Failed", image="job")
    start_pod(kube, "job", "job")

    assert "unable to upgrade connection" in refusal(api, f"{PODS}/job/exec?stdout=1&command=ls", V5)[1]


def test_open_streams_are_limited(kube, api):
    start_pod(kube)
    attach = f"{PODS}/web/attach?stdout=1"
    with ExitStack() as sockets:
        for _ in range(256):
            sockets.enter_context(open_websocket(api, attach, V5))

        code, message = refusal(api, attach, V5)
        assert refusal(api, f"{PODS}/web/log?follow=1", "binary.k8s.io") == (code, message)

    assert (code, message.startswith("256 streams are open")) == (429, True)
    with open_websocket(api, attach, V5) as socket:
        assert socket.connected
