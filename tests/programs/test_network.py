"""What a sandboxed pod reaches. Each client is a pod that prints the value of an expression."""

import ast
import itertools
import socket

import pytest

from support.sandbox import output, pod

SERVER = """
import socket, threading
def answer(client):
    return f"{socket.gethostname()} {client[0]}".encode()
def datagrams(udp):
    while client := udp.recvfrom(99)[1]:
        udp.sendto(answer(client), client)
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("", 80))
threading.Thread(target=datagrams, args=[udp], daemon=True).start()
tcp = socket.create_server(("", 80))
while accepted := tcp.accept():
    with accepted[0] as connection:
        connection.send(answer(accepted[1]))
"""
CLIENT = """
import socket
def tcp(host, port=80):
    try:
        with socket.create_connection((host, port), 30) as connection:
            return connection.recv(99).decode()
    except OSError as error:
        return type(error).__name__
def udp(host, port=80):
    client = socket.socket(type=socket.SOCK_DGRAM)
    client.connect((host, port))
    client.send(b"?")
    return client.recv(99).decode()
def get(host, port):
    with socket.create_connection((host, port), 30) as connection:
        connection.send(b"GET /healthz HTTP/1.0\\r\\n\\r\\n")
        return connection.recv(999).decode()
def addresses(name):
    return sorted(socket.gethostbyname_ex(name)[2])
def srv(name):
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    query = bytes([0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0]) + labels + bytes([0, 0, 33, 0, 1])
    with socket.create_connection(("10.96.0.10", 53)) as connection:
        connection.send(len(query).to_bytes(2) + query)
        return connection.recv(999)
"""
_clients = (f"client-{number}" for number in itertools.count())


def ask(kube, expression, **spec):
    """The expression's value, and the address of the pod that asked."""
    name = next(_clients)
    value = ast.literal_eval(output(kube, pod(name, "python", f"{CLIENT}\nprint(repr({expression}))", **spec)))
    return value, kube.get("pod", name)["status"]["podIP"]


def service(kube, name, selector="web", labels=None, **spec):
    ports = [{"name": kind.lower(), "port": 8000, "targetPort": 80, "protocol": kind} for kind in ("TCP", "UDP")]
    spec = {"ports": ports, **({"selector": {"app": selector}} if selector else {}), **spec}
    meta = {"name": name, "labels": labels}
    created = kube.create({"apiVersion": "v1", "kind": "Service", "metadata": meta, "spec": spec})
    kube.settle()
    return created["spec"]


@pytest.fixture(scope="module")
def web(boxed):
    """The statuses of two servers, one on each node."""
    ports = [{"containerPort": 80, "hostPort": 8080}]
    container = {"ports": ports, "readinessProbe": {"tcpSocket": {"port": 80}, "periodSeconds": 1}}
    for number in range(2):
        spec = {"hostname": f"web-{number}", "subdomain": "peers", "nodeName": f"node-{number}"}
        boxed.create(pod(f"web-{number}", "python", SERVER, container=container, labels={"app": "web"}, **spec))
    return [boxed.wait_for("pod", f"web-{number}", "condition=Ready", timeout=60)["status"] for number in range(2)]


def test_each_pod_has_its_own_address_and_ports(boxed, web):
    answers, me = ask(boxed, f"[tcp('{web[0]['podIP']}'), udp('{web[1]['podIP']}'), tcp('127.0.0.1')]")
    assert answers == [f"web-0 {me}", f"web-1 {me}", "ConnectionRefusedError"]


def test_a_pods_containers_share_its_loopback(boxed):
    probe = {"tcpSocket": {"port": 80}, "periodSeconds": 1}
    sidecar = {"name": "side", "image": "python", "args": [SERVER], "restartPolicy": "Always", "startupProbe": probe}
    assert ask(boxed, "tcp('localhost')", hostname="both", initContainers=[sidecar])[0] == "both 127.0.0.1"


def test_a_service_spreads_connections_and_keeps_the_clients_address(boxed, web):
    service(boxed, "spread")
    answers, me = ask(boxed, "[{call('spread', 8000) for _ in range(40)} for call in (tcp, udp)]")
    assert answers == [{f"web-0 {me}", f"web-1 {me}"}] * 2


@pytest.mark.parametrize(
    "spec",
    [{"sessionAffinity": "ClientIP"}, {"internalTrafficPolicy": "Local"}, {"trafficDistribution": "PreferSameNode"}],
)
def test_a_service_can_keep_to_one_pod(boxed, web, spec):
    name = next(iter(spec)).lower()
    service(boxed, name, **spec)
    [answer], _ = ask(boxed, f"{{tcp('{name}', 8000) for _ in range(30)}}", nodeName="node-1")
    assert answer.startswith("web-" if "sessionAffinity" in spec else "web-1")


@pytest.mark.parametrize("host_network", [False, True])
def test_node_ports_and_host_ports(boxed, web, host_network):
    port = service(boxed, f"nodes-{host_network:d}", type="NodePort")["ports"][0]["nodePort"]
    calls = f"[tcp('{web[0]['hostIP']}', {port}), tcp('{web[1]['hostIP']}', 8080), tcp('127.0.0.1', 8080)]"
    (by_node, by_host, local), _ = ask(boxed, calls, hostNetwork=host_network, nodeName="node-0")
    assert (by_node[:4], by_host[:5]) == ("web-", "web-1")
    assert local.startswith("web-0" if host_network else "ConnectionRefusedError")


def test_traffic_from_another_node_keeps_to_the_node_that_it_enters(boxed, web):
    spec = service(boxed, "balanced", type="LoadBalancer", externalTrafficPolicy="Local")
    calls = f"{{tcp('{web[1]['hostIP']}', {spec['ports'][0]['nodePort']})[:5] for _ in range(30)}}"
    assert ask(boxed, calls, nodeName="node-0")[0] == {"web-1"}
    assert ask(boxed, calls, nodeName="node-1")[0] == {"web-0", "web-1"}


def test_the_health_check_port_tells_whether_a_node_has_endpoints(boxed, web):
    local = {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
    ports = [service(boxed, f"check-{app}", app, **local)["healthCheckNodePort"] for app in ("web", "nobody")]
    (up, down), _ = ask(boxed, f"[get('{web[0]['hostIP']}', port) for port in {ports}]")
    assert up.startswith("HTTP/1.1 200") and '"localEndpoints": 1' in up
    assert down.startswith("HTTP/1.1 503")


def test_a_service_of_another_proxy_is_left_alone(boxed, web):
    service(boxed, "foreign", labels={"service.kubernetes.io/service-proxy-name": "mesh"})
    assert ask(boxed, "tcp('foreign', 8000)")[0] == "ConnectionRefusedError"


def test_a_udp_flow_leaves_a_pod_that_is_no_longer_an_endpoint(boxed, web):
    service(boxed, "flow")
    boxed.patch("pod", "web-0", {"metadata": {"labels": {"flow": "first"}}})
    boxed.patch("pod", "web-1", {"metadata": {"labels": {"flow": "second"}}})
    boxed.patch("service", "flow", {"spec": {"selector": {"flow": "first"}}})
    boxed.settle()
    script = """
import socket, time
client = socket.socket(type=socket.SOCK_DGRAM)
client.connect(("flow", 8000))
def is_first():
    return client.send(b"?") and client.recv(99).startswith(b"web-0")
assert is_first()
ready = socket.create_server(("", 80))
while is_first():
    time.sleep(0.05)
"""
    probe = {"readinessProbe": {"tcpSocket": {"port": 80}, "periodSeconds": 1}}
    boxed.create(pod("sender", "python", script, container=probe))
    boxed.wait_for("pod", "sender", "condition=Ready", timeout=60)
    boxed.patch("service", "flow", {"spec": {"selector": {"flow": "second"}}})
    boxed.wait_for("pod", "sender", "jsonpath={.status.phase}=Succeeded", timeout=60)


def test_a_service_without_endpoints_refuses_and_one_that_is_its_own_endpoint_resets(boxed):
    service(boxed, "empty", selector="nobody")
    address = service(boxed, "circle", selector=None)["clusterIP"]
    meta = {"name": "circle", "labels": {"kubernetes.io/service-name": "circle"}}
    content = {"addressType": "IPv4", "endpoints": [{"addresses": [address]}], "ports": [{"name": "tcp", "port": 8000}]}
    boxed.create({"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": meta, **content})
    answers, _ = ask(boxed, "[tcp('empty', 8000), tcp('circle', 8000)]")
    assert answers == ["ConnectionRefusedError", "ConnectionResetError"]


def test_names(boxed, web):
    address = service(boxed, "named")["clusterIP"]
    service(boxed, "peers", clusterIP="None")
    service(boxed, "alias", selector=None, type="ExternalName", externalName="named.default.svc.cluster.local")
    first, second = (status["podIP"] for status in web)
    expected = {
        "addresses('NAMED.default')": [address],
        "addresses('alias')": [address],
        "addresses('peers')": sorted([first, second]),
        "addresses('web-1.peers.default.svc')": [second],
        f"addresses('{first.replace('.', '-')}.default.pod')": [first],
        f"socket.gethostbyaddr('{address}')[0]": "named.default.svc.cluster.local",
        "tcp('absent')": "gaierror",
    }
    assert ask(boxed, f"[{', '.join(expected)}]")[0] == list(expected.values())

    (named, peers), _ = ask(boxed, "[srv(f'_tcp._tcp.{n}.default.svc.cluster.local') for n in ('named', 'peers')]")
    assert named.endswith((8000).to_bytes(2) + b"\5named\7default\3svc\7cluster\5local\0")
    assert all((80).to_bytes(2) + b"\5web-%d\5peers" % number in peers for number in range(2))


def test_the_api_server_knows_the_pods_account(boxed):
    script = """
import http.client, os, ssl
os.chdir("/var/run/secrets/kubernetes.io/serviceaccount")
for host in os.environ["KUBERNETES_SERVICE_HOST"], "kubernetes.default.svc.cluster.local":
    server = http.client.HTTPSConnection(host, context=ssl.create_default_context(cafile="ca.crt"))
    server.request("GET", "/api/v1/pods", headers={"Authorization": "Bearer " + open("token").read()})
    print(server.getresponse().read())
"""
    assert output(boxed, pod("account", "python", script)).count("system:serviceaccount:default:default") == 2


def test_a_function_is_reached_by_address_and_through_its_service(boxed):
    @boxed.container(image="function")
    def serve(c):
        listener = c.listen(80)
        while True:
            with listener.accept()[0] as connection:
                connection.send(b"function")

    boxed.create(pod("function", "function", labels={"app": "function"}))
    address = boxed.wait_for("pod", "function", "condition=Ready")["status"]["podIP"]
    service(boxed, "function", selector="function")
    assert ask(boxed, f"[tcp('{address}'), tcp('function', 8000)]")[0] == ["function"] * 2


@pytest.mark.parametrize("host_network", [False, True])
def test_the_host_is_out_of_reach(boxed, tmp_path_factory, host_network):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_server(path, family=socket.AF_UNIX):
        calls = f"tcp(*{server.getsockname()}), socket.socket(socket.AF_UNIX).connect_ex({path!r}) != 0"
        answers, _ = ask(boxed, f"[{calls}]", hostNetwork=host_network)
    assert answers == ["ConnectionRefusedError", True]
