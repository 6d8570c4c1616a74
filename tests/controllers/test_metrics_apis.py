import itertools
import ssl
import subprocess
from urllib.parse import unquote

import pytest

from kubesim.server.certificates import new_authority, new_server_certificate

from support.autoscalers import CPU, QUEUE, autoscaled, metric, replicas_after
from support.http import Api
from support.programs import require
from support.streams import add_service, serve_http, start_pod
from support.workloads import conditions, events, pod, pod_names, run, status

CUSTOM, EXTERNAL = "custom.metrics.k8s.io", "external.metrics.k8s.io"
READS = QUEUE | {"selector": {"matchLabels": {"verb": "GET"}}}
OUTSIDE = metric("External", {"averageValue": "10"}, metric=READS)


@pytest.fixture
def api(kube):
    with Api(kube.kubeconfig) as client:
        yield client


def test_pods_metric_adds_up_the_series_that_its_selector_takes(kube):
    for verb, code, rate in [("GET", "200", 25), ("GET", "404", 5), ("POST", "200", 900)]:
        kube.set_metric("queue", rate, labels="app=web", series={"verb": verb, "code": code})
    autoscaled(kube, metric("Pods", {"averageValue": "20"}, metric=READS))
    assert replicas_after(kube, 0) == [3]
    assert status(kube, "hpa")["currentMetrics"][0]["pods"]["current"] == {"averageValue": "30"}


def test_series_must_name_one_series(kube):
    with pytest.raises(ValueError, match="one value"):
        kube.set_metric("queue", 1, series="verb in (GET,POST)")


def test_metrics_apis_exist_only_while_a_metric_is_set(kube, api):
    def groups():
        return {group["name"] for group in api.get("/apis")["groups"]}

    kube.set_usage(cpu="1")
    before = groups()
    kube.set_metric("queue", 1)
    assert groups() - before == {CUSTOM, EXTERNAL}
    listed = subprocess.run([require("kubectl"), "api-resources"], capture_output=True, text=True, timeout=60)
    assert (listed.returncode, listed.stderr) == (0, "")
    assert [found["name"] for found in api.get(f"/apis/{CUSTOM}/v1beta2")["resources"]] == ["pods/queue"]
    kube.clear_usage()
    assert groups() == before
    assert api.get(f"/apis/{CUSTOM}/v1beta2").code == 404


def test_custom_metrics_api_shows_what_was_set(kube, api):
    def values(path, version="v1beta2"):
        items = api.get(f"/apis/{CUSTOM}/{version}/{path}").ok()["items"]
        return [(item["describedObject"]["kind"], item["describedObject"]["name"], item["value"]) for item in items]

    run(kube, pod("a", app="web"), pod("b", app="db"))
    kube.set_metric("queue", 0.5, series="verb=GET")
    kube.set_metric("queue", 2, name="a", series="verb=PUT")
    assert values("namespaces/default/pods/*/queue") == [("Pod", "a", "2500m"), ("Pod", "b", "500m")]
    assert values("namespaces/default/pods/*/queue?labelSelector=app=db", "v1beta1") == [("Pod", "b", "500m")]
    assert values("namespaces/default/pods/a/queue?metricLabelSelector=verb=PUT") == [("Pod", "a", "2")]
    assert values("namespaces/default/deployments.apps/x/queue") == [("Deployment", "x", "500m")]
    assert values("namespaces/default/metrics/queue") == [("Namespace", "default", "500m")]
    assert values("nodes/*/queue") == [("Node", "node-0", "500m")]
    refused = {"pods/c/queue": 404, "pods/*/typo": 404, "typos/a/queue": 404, "pods/*/queue?labelSelector=%3D%3D": 400}
    assert {path: api.get(f"/apis/{CUSTOM}/v1beta2/namespaces/default/{path}").code for path in refused} == refused


class Adapter:
    """It gives `answer` to each request for a metric."""

    def __init__(self, kube):
        self.kube, self.asked, self.answer = kube, set(), None
        certificate = new_server_certificate(new_authority(), ["adapter.default.svc"])
        tls = certificate.load_into(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        kube.container(image="adapter")(lambda c: serve_http(c.listen(443), self._respond, tls))
        start_pod(kube, "adapter", "adapter")
        add_service(kube, "adapter", {"port": 443})

    def _respond(self, request):
        if "/namespaces/" not in request.path:
            return 200, {}, {"resources": []}
        self.asked.add((request.headers["X-Remote-User"], unquote(request.path)))
        return self.answer()

    def give(self, *items):
        self.answer = lambda: (200, {}, {"items": items})

    def register(self, group, version="v1beta1"):
        spec = {"group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100}
        spec |= {"service": {"namespace": "default", "name": "adapter"}, "insecureSkipTLSVerify": True}
        head = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
        self.kube.apply(head | {"metadata": {"name": f"{version}.{group}"}, "spec": spec})
        self.kube.wait_for("apiservices", f"{version}.{group}", lambda found: "Passed" in str(found["status"]))
        self.kube.settle()


@pytest.fixture
def adapter(kube):
    return Adapter(kube)


def of_object(**subject):
    return metric("Object", {"value": "20"}, metric=READS, describedObject=subject)


@pytest.mark.parametrize(
    ("source", "group", "path"),
    [
        (CPU, "metrics.k8s.io", "pods?labelSelector=app=web"),
        (
            metric("Pods", {"averageValue": "20"}, metric=READS),
            CUSTOM,
            "pods/*/queue?labelSelector=app=web&metricLabelSelector=verb=GET",
        ),
        (
            of_object(apiVersion="networking.k8s.io/v1", kind="Ingress", name="shop"),
            CUSTOM,
            "ingresses.networking.k8s.io/shop/queue?metricLabelSelector=verb=GET",
        ),
        (
            of_object(apiVersion="v1", kind="Namespace", name="other"),
            CUSTOM,
            "metrics/queue?metricLabelSelector=verb=GET",
        ),
        (OUTSIDE, EXTERNAL, "queue?labelSelector=verb=GET"),
    ],
)
def test_autoscaler_asks_the_adapter_of_each_api(kube, adapter, source, group, path):
    autoscaled(kube, source)
    names = [name for name in pod_names(kube) if name != "adapter"]
    used = [{"name": "main", "usage": {"cpu": "75000000n"}}]
    items = [
        {"metadata": {"name": n}, "containers": used, "describedObject": {"name": n}, "value": "30"} for n in names
    ]
    adapter.give(*(items if source["type"] in ("Resource", "Pods") else items[:1]))
    adapter.register(group)

    assert status(kube, "deployment")["replicas"] == 3
    caller = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
    assert adapter.asked == {(caller, f"/apis/{group}/v1beta1/namespaces/default/{path}")}


def test_adapter_is_asked_again_and_what_was_set_counts_once_it_has_gone(kube, api, adapter):
    kube.set_metric("queue", 70)
    adapter.give({"value": "20"})
    adapter.register(EXTERNAL)
    autoscaled(kube, OUTSIDE)
    assert api.get(f"/apis/{EXTERNAL}/v1beta1/namespaces/default/queue")["items"] == [{"value": "20"}]
    adapter.give({"value": "20"}, {"value": "10"})
    assert replicas_after(kube, 0) == [3]
    adapter.give({"value": "40"})
    assert replicas_after(kube, 16) == [4]
    kube.delete("apiservices", f"v1beta1.{EXTERNAL}")
    assert replicas_after(kube, 16) == [7]


def test_adapter_whose_value_never_rests_lets_the_cluster_settle(kube, adapter):
    values = itertools.count(20_000, 2)
    adapter.answer = lambda: (200, {}, {"items": [{"value": f"{next(values)}m"}]})
    adapter.register(EXTERNAL)
    autoscaled(kube, OUTSIDE)
    assert replicas_after(kube, 60) == [2]
    assert next(values) < 20_100


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((503, {}, b""), f"the server is currently unable to handle the request (get queue.{EXTERNAL})"),
        ((500, {}, {"kind": "Status", "status": "Failure", "message": "no broker"}), "external metrics API: no broker"),
        ((200, {}, {"items": []}), "no metrics returned from external metrics API"),
        ((200, {}, {"items": [{"value": "lots"}]}), "the answer is not a list of metrics"),
        ((200, {}, b"[1]"), "the answer is not a list of metrics"),
    ],
)
def test_adapter_that_fails_is_reported(kube, adapter, answer, told):
    adapter.answer = lambda: answer
    adapter.register(EXTERNAL)
    autoscaled(kube, OUTSIDE)
    assert conditions(kube, "hpa")["ScalingActive"] == "False FailedGetExternalMetric"
    (message,) = events(kube, "FailedGetExternalMetric")
    assert message.startswith("unable to get external metric default/queue/&LabelSelector{")
    assert told in message
