"""Probes and hooks that reach a function through its ports."""

import threading
from contextlib import suppress

import pytest

import kubesim

from support.workloads import conditions, events, pod, run, states, status

OK = b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n"


def serve(kube, answer):
    """Every container answers on port 8080 with what `answer` makes of the request."""

    def accept(listener):
        with suppress(OSError, kubesim.Terminated):
            while True:
                with listener.accept()[0] as connection, suppress(OSError):
                    if request := connection.recv(4096):  # a probe may be called off once it has connected
                        connection.sendall(answer(request))
                        connection.recv(4096)

    @kube.container()
    def server(c):
        threading.Thread(target=accept, args=[c.listen(8080)], daemon=True).start()
        c.wait()


def probed(kind="readinessProbe", **handler):
    return pod(container={kind: {"timeoutSeconds": 20, **handler}, "ports": [{"name": "web", "containerPort": 8080}]})


def grpc_answer(state):
    return b"\0\0\0\4\0\0\0\0\0" + b"\0\0\7\0\0\0\0\0\1" + b"\0\0\0\0\2\x08" + bytes([state])


@pytest.mark.parametrize(
    ("handler", "answer", "complaint"),
    [
        ({"httpGet": {"port": "web"}}, OK, None),
        ({"httpGet": {"port": 8080}}, OK.replace(b"200", b"503"), "HTTP probe failed with statuscode: 503"),
        ({"httpGet": {"port": 8081}}, OK, ":8081: connect: connection refused"),
        ({"tcpSocket": {"port": 8080}}, b"", None),
        ({"tcpSocket": {"port": 8081}}, b"", ":8081: connect: connection refused"),
        ({"grpc": {"port": 8080}}, grpc_answer(1), None),
        ({"grpc": {"port": 8080}}, grpc_answer(2), 'service unhealthy (responded with "NOT_SERVING")'),
    ],
)
def test_readiness_follows_the_answer(kube, handler, answer, complaint):
    serve(kube, lambda request: answer)
    run(kube, probed(**handler))
    assert conditions(kube, "pod")["Ready"].startswith(str(complaint is None))
    assert [found.endswith(complaint) for found in events(kube, "Unhealthy")] == [True] * bool(complaint)


def test_probe_follows_a_redirect_on_its_host(kube):
    moved = b"HTTP/1.1 302 Found\r\nlocation: /gone\r\ncontent-length: 0\r\n\r\n"
    serve(kube, lambda request: OK.replace(b"200", b"410") if b"/gone" in request else moved)
    run(kube, probed(httpGet={"port": 8080}))
    assert events(kube, "Unhealthy") == ["Readiness probe failed: HTTP probe failed with statuscode: 410"]


def test_container_that_never_starts_is_restarted(kube):
    serve(kube, lambda request: OK)
    run(kube, probed("startupProbe", tcpSocket={"port": 8081}))
    assert status(kube, "pod")["containerStatuses"][0]["started"] is False
    kube.clock.advance(35)
    assert events(kube, "Killing") == ["Container main failed startup probe, will be restarted"]
    assert status(kube, "pod")["containerStatuses"][0]["restartCount"] == 1


def test_pre_stop_hook_is_called_before_the_signal(kube):
    asked = []
    serve(kube, lambda request: asked.append(request.split()[1]) or OK)
    run(kube, pod(container={"lifecycle": {"preStop": {"httpGet": {"port": 8080, "path": "/drain"}}}}))
    kube.delete("pod", "web")
    kube.settle()
    assert (asked, kube.list("pods")) == ([b"/drain"], [])


def test_function_is_started_again_after_a_restore(kube):
    serve(kube, lambda request: OK)
    run(kube, probed(httpGet={"port": 8080}))
    saved = kube.snapshot()
    kube.delete("pod", "web")
    kube.settle()
    kube.restore(saved)
    kube.settle()
    assert (states(kube), conditions(kube, "pod")["Ready"]) == ({"main": "running"}, "True")
    assert status(kube, "pod")["containerStatuses"][0]["lastState"]["terminated"]["reason"] == "ContainerStatusUnknown"
