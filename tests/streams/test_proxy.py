import base64
import gzip
import json
import ssl
from contextlib import closing

import pytest

from kubesim.server.certificates import new_authority, new_server_certificate

from support.objects import CONFIG_MAPS, config_map
from support.streams import PODS, add_service, serve_http, start_pod, upgraded

POD = "/api/v1/namespaces/default/pods/web/proxy"
SERVICES = "/api/v1/namespaces/{ns}/services"
PAGE = (
    "<!-- <a href='/a'> --><A class=x HREF=/b?x=1&amp;y=2>é</A><img alt='> /c' src='c.png'>"
    '<a href="http://example.test/d"><script src="/e/">"<a href=/f>"</script>'
)


def answer(c, request):
    if request.path == "/moved":
        return 302, {"Location": "/new/?a=b"}, b""
    if request.path == "/page":
        return 200, {"Content-Type": "text/html; charset=utf-8"}, PAGE.encode()
    if request.path == "/packed":
        return 200, {"Content-Type": "text/html", "Content-Encoding": "gzip"}, gzip.compress(b'<a href="/b">')
    if request.path == "/shout":
        request.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: shout\r\n\r\nhi\n")
        request.wfile.write(request.rfile.readline().upper())
        return None
    seen = {"method": request.command, "path": request.path, "body": request.body.decode()}
    return 200, {"X-Pod": c.env["HOSTNAME"]}, seen | {"headers": dict(request.headers)}


@pytest.fixture(autouse=True)
def web(kube):
    kube.container(image="web")(lambda c: serve_http(c.listen(8080), lambda request: answer(c, request)))
    start_pod(kube, ports=[{"name": "http", "containerPort": 8080, "hostPort": 30}])


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
def test_request_arrives_as_it_was_sent_but_for_the_credentials(api, method):
    seen = api.request(method, f"{POD}/a%2Fb/?x=%20", "text", headers={"X-Mine": "1"}).ok()

    assert (seen["method"], seen["path"], seen["body"]) == (method, "/a%2Fb/?x=%20", "text")
    assert (seen["headers"]["X-Mine"], seen["headers"]["X-Forwarded-Uri"]) == ("1", f"{POD}/a%2Fb/")
    assert "Authorization" not in seen["headers"]


def test_head(api):
    reply = api.request("HEAD", f"{POD}/")

    assert (reply.code, reply.headers["X-Pod"], reply.body) == (200, "web", "")


@pytest.mark.parametrize(("path", "code", "location"), [("?a=b", 301, "/?a=b"), ("/moved", 302, "/new/?a=b")])
def test_redirects_lead_through_the_proxy(api, path, code, location):
    reply = api.get(POD + path)

    assert (reply.code, reply.headers["Location"]) == (code, POD + location)


def test_only_absolute_links_to_the_pod_are_rewritten(api):
    expected = PAGE.replace("HREF=/b?x=1&amp;y=2", f'HREF="{POD}/b?x=1&amp;y=2"').replace('"/e/"', f'"{POD}/e/"')

    assert api.get(f"{POD}/page").body == expected


def test_links_in_a_compressed_page(api):
    with closing(api.connect()) as connection:
        connection.request("GET", f"{POD}/packed", headers={"Authorization": f"Bearer {api.token}"})

        assert gzip.decompress(connection.getresponse().read()).decode() == f'<a href="{POD}/b">'


def test_upgrade_to_any_protocol(api):
    with upgraded(api, f"{POD}/shout", {"Upgrade": "shout"}) as (head, file):
        file.write(b"hello\n")
        file.flush()

        assert ("Upgrade: shout" in head, file.read()) == (True, b"hi\nHELLO\n")


def test_ready_pods_of_a_service_take_turns(kube, api):
    start_pod(kube, "second", ports=[{"name": "http", "containerPort": 8080}])
    start_pod(
        kube, "unready", readinessProbe={"tcpSocket": {"port": 1}}, ports=[{"name": "http", "containerPort": 8080}]
    )
    add_service(kube, "web", {"name": "main", "port": 80, "targetPort": "http"})

    names = ("web:80", "web:main", "http:web:main", "web:80")
    assert [api.get(f"{SERVICES}/{name}/proxy/").headers["X-Pod"] for name in names] == ["second", "web"] * 2


@pytest.mark.parametrize(
    ("path", "code", "message"),
    [
        (f"{PODS}/web:81", 503, "connect: connection refused"),
        (f"{PODS}/web:http", 503, "invalid port"),
        (f"{PODS}/ftp:web:81", 400, "invalid pod request"),
        (f"{SERVICES}/nothing", 404, 'endpoints "nothing" not found'),
        (f"{SERVICES}/kubernetes:80", 503, "no service port 80 found"),
        (f"{SERVICES}/https:kubernetes:443", 503, "no endpoints available"),
        ("/api/v1/nodes/node-0:31", 503, "no pod on node node-0 has host port 31"),
    ],
)
def test_targets_that_cannot_be_reached(api, path, code, message):
    reply = api.get(f"{path}/proxy/")

    assert (reply.code, message in reply["message"]) == (code, True)


def test_node_proxy_reaches_the_kubelet_and_host_ports(api):
    pods = api.get("/api/v1/nodes/node-0/proxy/pods")["items"]

    assert [pod["metadata"]["name"] for pod in pods] == ["web"]
    assert api.get("/api/v1/nodes/node-0:30/proxy/").headers["X-Pod"] == "web"
    assert api.get("/api/v1/nodes/node-0/proxy/stats/summary").code == 501


def test_webhook_reaches_a_function_through_its_service(kube, api):
    def deny(request):
        review = json.loads(request.body)
        denial = {"uid": review.pop("request")["uid"], "allowed": False, "status": {"message": request.path}}
        return 200, {}, review | {"response": denial}

    authority = new_authority()
    tls = new_server_certificate(authority, ["guard.default.svc"]).load_into(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    kube.container(image="guard")(lambda c: serve_http(c.listen(8443), deny, tls))
    add_service(kube, "guard", {"port": 443, "targetPort": 8443})
    hook = {
        "name": "guard.example.test",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
        "clientConfig": {
            "service": {"namespace": "default", "name": "guard", "path": "/check"},
            "caBundle": base64.b64encode(authority.certificate_pem.encode()).decode(),
        },
    }
    path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
    api.post(path, {"metadata": {"name": "guard"}, "webhooks": [hook]}).ok()
    assert 'no endpoints available for service "guard"' in api.post(CONFIG_MAPS, config_map("a"))["message"]

    start_pod(kube, "guard", "guard")

    assert api.post(CONFIG_MAPS, config_map("a"))["message"].endswith("denied the request: /check?timeout=10s")
