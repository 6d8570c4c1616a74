import base64
import ssl
import subprocess
import threading

import pytest

import kubesim
from kubesim.server.certificates import new_authority, new_server_certificate

from support.http import Api
from support.programs import require
from support.streams import add_service, serve_http, start_pod

GROUP = "wardle.example.com"
NAME, ROOT = f"v1.{GROUP}", f"/apis/{GROUP}/v1"
TRUST = "extension-apiserver-authentication"
AGGREGATED = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
AUTHORITY = new_authority()
DOCUMENTS = {
    ROOT: {
        "resources": [
            {"name": "flunders", "namespaced": True, "kind": "Flunder", "verbs": ["list"], "shortNames": ["fl"]},
            {"name": "flunders/status", "namespaced": True, "kind": "Flunder", "verbs": ["get"]},
        ]
    },
    "/openapi/v2": {"definitions": {"com.example.Flunder": {"type": "object"}}},
    "/openapi/v3": {"paths": {ROOT[1:]: {"serverRelativeURL": f"/openapi/v3{ROOT}?hash=1"}}},
    f"/openapi/v3{ROOT}?hash=1": {"openapi": "3.0.0"},
}


def register(kube, group=GROUP, version="v1", authority=AUTHORITY):
    spec = {"group": group, "version": version, "groupPriorityMinimum": 2000, "versionPriority": 10}
    spec["service"] = {"namespace": "default", "name": "wardle"}
    spec["caBundle"] = base64.b64encode(authority.certificate_pem.encode()).decode()
    metadata = {"name": f"{version}.{group}"}
    kube.apply({"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": metadata, "spec": spec})
    kube.settle()


def reason(kube, name=NAME):
    kube.settle()
    return kube.get("apiservices", name)["status"]["conditions"][0]["reason"]


def listed(api):
    groups = api.get("/apis", headers=AGGREGATED)["items"]
    return next((group["versions"][0] for group in groups if group["metadata"]["name"] == GROUP), None)


@pytest.fixture
def wardle(kube):
    """An extension server that believes only the front proxy. Its watch ends when the event that it gives is set."""
    ended = threading.Event()

    def answer(request):
        if "watch=" in request.path:
            request.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"type": "ADDED"}\n')
            ended.wait(30)
            return None
        if request.path.endswith("/moved"):
            return 302, {"Location": "/elsewhere"}, b""
        caller = request.connection.getpeercert()["subject"][0][0][1]
        remote = sorted(f"{name}: {value}" for name, value in request.headers.items() if "-Remote-" in name)
        seen = {"caller": caller, "remote": remote, "token": request.headers["Authorization"]}
        return 200, {}, DOCUMENTS.get(request.path, seen | {"body": request.body.decode()})

    tls = new_server_certificate(AUTHORITY, ["wardle.default.svc"]).load_into(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    trust = kube.get("configmaps", TRUST, namespace="kube-system")["data"]
    tls.load_verify_locations(cadata=trust["requestheader-client-ca-file"])
    tls.verify_mode = ssl.CERT_REQUIRED
    kube.container(image="wardle")(lambda c: serve_http(c.listen(443), answer, tls))
    start_pod(kube, "wardle", "wardle")
    add_service(kube, "wardle", {"port": 443})
    register(kube)
    yield ended
    ended.set()


def test_request_is_passed_on_in_the_users_name_and_no_other(kube, wardle):
    with Api(kube.kubeconfig_for("ann", ["system:masters"])) as ann:
        seen = ann.post(f"{ROOT}/flunders", "text", headers={"X-Remote-User": "root", "X-Remote-Extra-Scope": "all"})

    assert seen.body == {
        "caller": "front-proxy-client",
        "remote": ["X-Remote-Group: system:authenticated", "X-Remote-Group: system:masters", "X-Remote-User: ann"],
        "token": None,
        "body": "text",
    }


def test_authorization_and_faults_come_first(kube, api, wardle):
    with Api(kube.kubeconfig_for("bob")) as bob:
        assert bob.get(f"{ROOT}/flunders").code == 403
    kube.fail(status=418)
    assert api.get(f"{ROOT}/flunders").code == 418


def test_watch_events_arrive_while_the_answer_goes_on(api, wardle):
    with api.watch(f"{ROOT}/flunders") as events:
        assert next(events) == {"type": "ADDED"}
        wardle.set()
        assert list(events) == []


def test_redirect_is_refused(api, wardle):
    assert api.get(f"{ROOT}/moved").code == 502


def test_certificate_is_verified(kube, api, wardle):
    register(kube, authority=new_authority())

    reply = api.get(f"{ROOT}/flunders")

    assert (reply.code, "signed by unknown authority" in reply["message"]) == (503, True)


def test_it_joins_discovery_goes_stale_and_leaves(kube, api, wardle):
    (flunders,) = listed(api)["resources"]
    groups = [group["name"] for group in api.get("/apis")["groups"]]
    assert (reason(kube), flunders["shortNames"], flunders["subresources"][0]["verbs"]) == ("Passed", ["fl"], ["get"])
    assert groups.index("apps") < groups.index(GROUP) < groups.index("mutations.gatekeeper.sh")
    assert api.get(f"/apis/{GROUP}")["preferredVersion"]["version"] == "v1"

    kube.delete("pods", "wardle")
    assert (reason(kube), listed(api)) == ("MissingEndpoints", {"version": "v1", "freshness": "Stale"})
    assert api.get(ROOT).code == 503

    kube.delete("apiservices", NAME)
    assert (listed(api), api.get(ROOT).code) == (None, 404)


def test_it_joins_openapi(api, wardle):
    assert api.get(api.get("/openapi/v3")["paths"][ROOT[1:]]["serverRelativeURL"]).body == {"openapi": "3.0.0"}
    assert {"com.example.Flunder", "io.k8s.api.core.v1.Pod"} <= api.get("/openapi/v2")["definitions"].keys()


def test_reasons_for_being_unavailable(kube, api):
    register(kube)
    assert (reason(kube), listed(api)["freshness"]) == ("ServiceNotFound", "Stale")
    add_service(kube, "wardle", {"port": 80})
    assert reason(kube) == "ServicePortError"
    add_service(kube, "wardle", {"port": 443})
    assert reason(kube) == "MissingEndpoints"
    start_pod(kube, "wardle", "wardle")
    assert (reason(kube), listed(api)) == ("FailedDiscoveryCheck", None)


def test_metrics_apis_with_scripted_pods_leave_discovery_whole(kube, api):
    require("kubectl")
    assert api.get("/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io").code == 404  # or helm refuses
    add_service(kube, "wardle", {"port": 443})
    start_pod(kube, "wardle", "wardle")
    for group in ("metrics.k8s.io", "custom.metrics.k8s.io"):
        register(kube, group, "v1beta1")

    done = subprocess.run(["kubectl", "api-resources"], capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stderr, "PodMetrics" in done.stdout) == (0, "", True)
    assert reason(kube, "v1beta1.metrics.k8s.io") == "Simulated"
    assert api.get("/apis/metrics.k8s.io/v1beta1/pods")["kind"] == "PodMetricsList"


def test_restored_cluster_publishes_its_own_authority_and_checks_again(kube, wardle):
    with kubesim.Cluster(snapshot=kube.snapshot()) as other:
        trust = [cluster.get("configmaps", TRUST, namespace="kube-system")["data"] for cluster in (kube, other)]

        assert trust[0]["requestheader-client-ca-file"] != trust[1]["requestheader-client-ca-file"]
        assert reason(other) == "FailedDiscoveryCheck"
