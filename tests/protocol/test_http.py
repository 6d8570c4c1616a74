"""What the recorded scenarios cannot see: the bytes on the connection."""

import json
import socket
from contextlib import closing

import pytest

from support.objects import CONFIG_MAPS, config_map


def opened(api, line, *headers, body=b""):
    host, _, port = api.address.rpartition(":")
    connection = api.tls.wrap_socket(socket.create_connection((host, int(port)), timeout=30), server_hostname=host)
    lines = [f"{line.replace('{ns}', api.ns)} HTTP/1.1", f"Authorization: Bearer {api.token}", *headers]
    if not any(header.startswith("Host:") for header in headers):
        lines.append("Host: localhost")
    connection.sendall("\r\n".join([*lines, "", ""]).encode("latin-1") + body)
    return closing(connection)


def answer(api, line, *headers, body=b""):
    with opened(api, line, "Connection: close", *headers, body=body) as connection, connection.makefile("rb") as stream:
        head, _, content = stream.read().partition(b"\r\n\r\n")
    return int(head.split()[1]), content


@pytest.mark.parametrize(
    ("query", "header", "indented"),
    [
        ("", "User-Agent: kubectl/1", False),
        ("", "User-Agent: curl/8", True),
        ("", "Accept: application/json;pretty=1", True),
        ("?pretty=true", "User-Agent: kubectl/1", True),
        ("?pretty=false", "User-Agent: curl/8", False),
    ],
)
def test_json_is_indented_for_people(api, query, header, indented):
    created = api.post(CONFIG_MAPS, config_map("a", text="<b>")).ok()
    _, body = answer(api, f"GET {CONFIG_MAPS}/a{query}", header)
    assert body.startswith(b'{\n  "kind"') == indented
    assert json.loads(body) == created
    assert b"\\u003cb\\u003e" in body


def test_a_client_that_expects_it_is_told_to_continue(api):
    body = json.dumps(config_map("a")).encode()
    with opened(api, f"POST {CONFIG_MAPS}", "Expect: 100-continue", f"Content-Length: {len(body)}") as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert connection.recv(12) == b"HTTP/1.1 201"


@pytest.mark.parametrize(
    "header",
    ["Host", "Accept", "Content-Type", "User-Agent", "Expect", "If-None-Match", "Upgrade", "Impersonate-User"],
)
def test_odd_bytes_in_a_header_never_fail_the_server(api, header):
    for line in ("GET /api", "GET /openapi/v3", f"GET {CONFIG_MAPS}", f"POST {CONFIG_MAPS}", f"PATCH {CONFIG_MAPS}/a"):
        code, body = answer(api, line, f"{header}: \xff\xfe;=\xc3", "Content-Length: 2", body=b"{}")
        assert code < 500, (line, body)


@pytest.mark.parametrize("odd", ["%ff", "%00", "%", "%ed%a0%80", "9" * 5000, "/", "//a/b/c"], ids=range(7))
def test_odd_bytes_in_a_url_never_fail_the_server(api, odd):
    options = ("limit", "continue", "labelSelector", "fieldSelector", "resourceVersion", "timeout", "dryRun", "uid")
    places = ["/", "/apis/", "/apis/apps/v1/", "/api/v1/namespaces/", "/readyz?verbose&exclude=", f"{CONFIG_MAPS}/"]
    for place in places + [f"{CONFIG_MAPS}?{option}=" for option in options]:
        for method in ("GET", "POST", "DELETE"):
            reply = api.request(method, place + odd)
            assert reply.code < 500, (method, place, reply.body)


def test_a_badly_chunked_body_is_refused(api):
    with opened(api, f"POST {CONFIG_MAPS}", "Transfer-Encoding: chunked", body=b"1\r\n{\r\nzz\r\n") as connection:
        assert connection.recv(12).endswith(b" 400")


def test_a_body_that_is_cut_short_stores_nothing(api):
    body = json.dumps(config_map("a")).encode()
    with opened(api, f"POST {CONFIG_MAPS}", "Expect: 100-continue", f"Content-Length: {len(body) + 1}") as connection:
        connection.recv(100)
        connection.sendall(body)
    assert api.get(CONFIG_MAPS)["items"] == []


def test_a_watch_can_be_a_websocket(api):
    upgrade = ["Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"]
    line = f"GET {CONFIG_MAPS}?watch=true"
    with (
        opened(api, line, *upgrade, f"Sec-WebSocket-Key: {'A' * 22}==") as connection,
        connection.makefile("rb") as stream,
    ):
        assert b"".join(iter(stream.readline, b"\r\n")).startswith(b"HTTP/1.1 101")
        created = api.post(CONFIG_MAPS, config_map("a")).ok()
        assert stream.read(2) == b"\x81\x7e"  # one whole text message, with a length of two bytes
        assert json.loads(stream.read(int.from_bytes(stream.read(2)))) == {"type": "ADDED", "object": created}
        connection.sendall(b"\x88\x80\0\0\0\0")
        assert stream.read(1) == b"\x88"  # the close is answered
    with opened(api, line, *upgrade) as connection:
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_request_ends_at_its_timeout(bare, own_api):
    bare.fail(verb="list", resource="configmaps", delay=60)
    assert own_api.get(CONFIG_MAPS, timeout="10ms")["reason"] == "Timeout"


def test_an_expired_continue_token_brings_one_that_goes_on(bare, own_api):
    for name in "abc":
        own_api.post(CONFIG_MAPS, config_map(name)).ok()
    token = own_api.get(CONFIG_MAPS, limit=1)["metadata"]["continue"]
    own_api.delete(f"{CONFIG_MAPS}/b").ok()
    bare.compact()
    expired = own_api.get(CONFIG_MAPS, **{"continue": token})
    assert expired.code == 410
    rest = own_api.get(CONFIG_MAPS, **{"continue": expired["metadata"]["continue"]})
    assert [item["metadata"]["name"] for item in rest["items"]] == ["c"]


@pytest.mark.parametrize("path", ["/metrics", "/debug/pprof/"])
def test_what_is_not_served_says_so(api, path):
    reply = api.get(path)
    assert reply.code == 501
    assert "kubesim does not serve" in reply["message"]
