import errno
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.functions import entered
from support.workloads import conditions, pod, pod_names, run


class Health(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/healthz" else 500)
        self.end_headers()

    def log_message(self, *_):
        pass


def serve(c):
    server = HTTPServer(("", 0), Health, bind_and_activate=False)
    server.socket.close()
    server.socket = c.listen(8080)
    server.serve_forever()


def probed(name, path):
    return pod(name, container={"readinessProbe": {"httpGet": {"port": 8080, "path": path}, "timeoutSeconds": 30}})


def test_each_pod_has_its_own_port_and_its_probes_arrive_there(kube):
    kube.container()(serve)
    run(kube, probed("well", "/healthz"), probed("ill", "/broken"))
    kube.clock.advance(11)
    assert [conditions(kube, "pod", name)["Ready"] for name in ("well", "ill")] == ["True", "False ContainersNotReady"]


def test_a_server_stops_when_its_pod_is_deleted(kube):
    kube.container()(serve)
    run(kube, pod(terminationGracePeriodSeconds=3600))
    kube.delete("pod", "web")
    kube.wait_for("pod", "web", "delete")
    assert pod_names(kube) == []


def test_a_port_is_taken_until_it_is_closed(kube):
    c = entered(kube, pod())
    with c.listen(80), pytest.raises(OSError, match="port 80 of pod web") as refusal:
        c.listen(80)
    assert refusal.value.errno == errno.EADDRINUSE
    c.listen(80).close()


def test_a_server_that_is_told_to_stop_before_it_listens_stops(kube):
    told = threading.Event()

    @kube.container()
    def late(c):
        told.wait(60)
        serve(c)

    kube.create(pod(terminationGracePeriodSeconds=3600))
    kube.wait_for("pod", "web", "condition=Ready")
    kube.delete("pod", "web")
    kube.wait_for("events", condition=lambda event: event["reason"] == "Killing", count=1)
    told.set()
    kube.wait_for("pod", "web", "delete")
    assert pod_names(kube) == []
