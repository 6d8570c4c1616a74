"""A connection: TLS, pipelining, slow and vanishing clients, and the step from plain requests to aiohttp."""

import asyncio
import json
import socket
import ssl
import threading
from contextlib import closing
from http.client import HTTPConnection, parse_headers

import pytest

import kubesim
from kubesim.fixture import thread
from kubesim.server.transport import plain, tls

from support.objects import CONFIG_MAPS, config_map

PATH = CONFIG_MAPS.replace("{ns}", "default")


class Client:
    def __init__(self, api, version=ssl.TLSVersion.TLSv1_3):
        self.api, (host, _, port) = api, api.address.rpartition(":")
        api.tls.maximum_version = version
        self.socket = api.tls.wrap_socket(socket.create_connection((host, int(port)), 30), server_hostname=host)
        self.stream = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()

    def request(self, line, *headers, body=b""):
        lines = [f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {self.api.token}", *headers]
        return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode() + body

    def create(self, name, *headers, path=PATH):
        return self.request(f"POST {path}", *headers, body=json.dumps(config_map(name)).encode())

    def send(self, *requests):
        self.socket.sendall(b"".join(requests))

    def response(self):
        status, headers = int(self.stream.readline().split()[1]), parse_headers(self.stream)
        return status, headers, self.stream.read(int(headers.get("Content-Length", 0)))

    def statuses(self, count):
        return [self.response()[0] for _ in range(count)]


@pytest.fixture(params=["usual", "asyncio's, as on Windows"])
def bare(request, monkeypatch):
    if request.param != "usual":
        monkeypatch.setattr(thread, "new_loop", asyncio.new_event_loop)
    with kubesim.Cluster(controllers="none") as cluster:
        yield cluster


@pytest.fixture
def client(own_api):
    with Client(own_api) as connected:
        yield connected


def fill(bare, count):
    bare.apply([config_map(f"big-{n}", text="x" * 1_000_000) for n in range(count)])


@pytest.mark.parametrize(
    ("line", "headers"),
    [
        (f"GET {PATH}/a", []),
        (f"GET {PATH}/missing%20one", ["Accept: application/yaml"]),
        (f"GET {PATH}?labelSelector=a+in+(b),c!%3Dd&pretty=true", []),
        (f"GET {PATH}", []),
        (f"PATCH {PATH}/a?dryRun=All", ["Content-Type: application/merge-patch+json"]),
        ("GET /api", []),
        ("GET /readyz", []),
        ("GET /openapi/v3/api/v1", ["Accept: text/html"]),
    ],
)
def test_an_answer_is_the_same_both_ways(api, line, headers):
    api.post(CONFIG_MAPS, config_map("a", text="x" * 200_000)).ok()
    line = line.replace("default", api.ns)
    with Client(api) as client:
        client.send(*(client.request(line, *headers, *odd, body=b'{"b": 1}') for odd in ([], ["X-Odd: \t"])))
        answers = [client.response(), client.response()]
    assert ["Server" in headers for _, headers, _ in answers] == [False, True]
    for _, headers, _ in answers:
        del headers["Server"], headers["Date"]
    first, second = ((status, sorted(headers.items()), body) for status, headers, body in answers)
    assert first == second


def test_pipelined_requests_are_carried_out_once_and_in_order_across_the_step_to_aiohttp(bare, client):
    unusual = client.create("b", "X-Twice: 1", "X-Twice: 2")
    client.send(client.create("a"), client.create("a"), unusual, client.request(f"DELETE {PATH}/b"))
    assert client.statuses(4) == [201, 409, 201, 200]
    assert [request.name for request in bare.requests] == ["a", "a", "b", "b"]


def test_a_watch_can_follow_plain_requests(bare, client):
    client.send(client.create("a"), client.request(f"GET {PATH}?watch=true"))
    assert client.statuses(2) == [201, 200]
    client.stream.readline()
    assert json.loads(client.stream.readline())["object"]["metadata"]["name"] == "a"
    assert [request.verb for request in bare.requests] == ["create", "watch"]


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
@pytest.mark.parametrize("whole", [0, -20], ids=["head", "body"])
def test_a_request_may_come_a_byte_at_a_time(own_api, version, whole):
    with Client(own_api, version) as client:
        data = client.create("a")
        for piece in (data[:whole], *(bytes([byte]) for byte in data[whole:])):
            client.send(piece)
        assert client.statuses(1) == [201]


def test_a_refusal_does_not_wait_for_the_body_and_the_body_is_not_taken_for_a_request(bare, client):
    inner = client.create("smuggled")
    client.send(client.request("POST /api/v1/nothing", body=inner).removesuffix(inner))
    assert client.statuses(1) == [404]
    client.send(inner, client.request(f"GET {PATH}/smuggled"))
    assert client.statuses(1) == [404]


def test_a_body_that_never_comes_ends_the_connection(client, monkeypatch):
    monkeypatch.setattr(plain, "LINGER_SECONDS", 0.01)
    client.send(client.create("a", path=f"{PATH}?timeout=10ms")[:-1])
    assert client.statuses(1) == [504]
    assert client.stream.read() == b""


def test_nothing_is_carried_out_after_a_request_to_close(bare, client):
    client.send(client.create("a", "Connection: close"), client.create("b"))
    assert client.response()[1]["Connection"] == "close"
    assert client.stream.read() == b""
    assert [request.name for request in bare.requests] == ["a"]


def test_a_client_that_does_not_read_is_not_served_further(bare, own_api, client):
    fill(bare, 1)
    client.send(*[client.request(f"GET {PATH}/big-0")] * 60, client.create("last"))
    assert client.statuses(1) == [200]
    assert {own_api.get(f"{PATH}/last").code for _ in range(100)} == {404}
    assert client.statuses(60) == [200] * 59 + [201]


def test_a_client_that_sends_far_ahead_is_held_and_then_served(bare, client):
    bare.fail(verb="list", delay=0.2)
    creates = [client.request(f"POST {PATH}", body=json.dumps(config_map(n)).encode().ljust(2**20)) for n in "abcd"]
    client.send(client.request(f"GET {PATH}"), *creates)
    assert client.statuses(5) == [200, 201, 201, 201, 201]


def test_a_request_is_given_up_when_its_client_leaves(bare, own_api):
    began, left = threading.Event(), threading.Event()
    bare.admit("configmaps", lambda _: (began.set(), left.wait(30)))
    with Client(own_api) as client:
        client.send(client.create("a"))
        assert began.wait(30)
    assert {own_api.get(f"{PATH}/a").code for _ in range(5)} == {404}
    left.set()
    own_api.post(PATH, config_map("b")).ok()
    assert own_api.get(f"{PATH}/a").code == 404
    assert bare.requests[0].status == 0


def test_a_watcher_that_stays_behind_is_dropped_and_the_others_are_not(bare, own_api, client):
    client.send(client.request(f"GET {PATH}?watch=true"))
    assert client.statuses(1) == [200]
    with own_api.watch(PATH) as events:
        for number in range(36):
            bare.apply(config_map("a", text=f"{number:01000000}"))
            assert next(events)["object"]["data"]["text"].endswith(f"{number:02}")
    assert client.stream.read().count(b'{"type":') < 36


def test_a_silent_connection_is_closed(own_api, monkeypatch):
    monkeypatch.setattr(tls, "HANDSHAKE_SECONDS", 0.01)
    host, _, port = own_api.address.rpartition(":")
    with socket.create_connection((host, int(port)), 30) as without_tls:
        assert without_tls.recv(1) == b""
    monkeypatch.setattr(tls, "HANDSHAKE_SECONDS", 60)
    monkeypatch.setattr(plain, "IDLE_SECONDS", 0.01)
    with Client(own_api) as idle:
        assert idle.stream.read() == b""


def test_bytes_that_are_not_tls_end_only_their_connection(own_api, client):
    socket.socket.sendall(client.socket, b"\x17\x03\x03\x00\x20" + bytes(32))
    with pytest.raises(ssl.SSLError, match="BAD_RECORD_MAC"):
        client.stream.read()
    assert own_api.get(PATH).code == 200


def test_stopping_hangs_up_on_a_request_that_is_under_way(bare, client):
    bare.fail(verb="list", delay=60)
    client.send(client.request("GET /version"), client.request(f"GET {PATH}"))
    assert client.statuses(1) == [200]
    bare.close()
    assert client.stream.read() == b""


def test_stopping_hangs_up_on_a_client_that_has_not_shaken_hands(bare, own_api):
    host, _, port = own_api.address.rpartition(":")
    with socket.create_connection((host, int(port)), 30) as silent:
        own_api.get(PATH).ok()  # by now the earlier connection has been accepted
        bare.close()
        assert silent.recv(1) == b""


def test_a_client_without_tls_is_told_so(own_api):
    host, _, port = own_api.address.rpartition(":")
    with closing(HTTPConnection(host, int(port), 30)) as connection:
        connection.request("POST", PATH, b"{}")
        answer = connection.getresponse()
        assert (answer.status, answer.read()) == (400, b"Client sent an HTTP request to an HTTPS server.\n")
