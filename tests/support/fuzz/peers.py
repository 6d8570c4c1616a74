"""Random input for what other programs send: DNS queries, and the answers to probes, webhooks and aggregation."""

import asyncio
import base64
import json
import socket
import struct
from contextlib import suppress
from types import SimpleNamespace

import orjson

from kubesim.containers.network import dns
from kubesim.controllers.kubelet import grpc_probe, http_probe
from kubesim.registry.admission.webhooks.answer import BadAnswer, read_answer
from kubesim.registry.egress.dialer import Answer
from kubesim.registry.gatekeeper.errors import RuleError
from kubesim.registry.gatekeeper.rego.bundle import Bundle
from kubesim.server.aggregator import documents

from .streams import BYTES
from .texts import slipped
from .tools import altered
from .wire import JSON_PIECES, damaged

HTTP_PIECES = [*":/ \r\n\x00\u00e9[%", "\r\n", "-1", "9" * 30, "//", "http://", "Content-Encoding: gzip\r\n"]
REGO_PIECES = [*'"`#\\\n;.[] ', "data", "data.lib", "import ", "package ", "external_data(", "\\1"]
ZONE = {
    "web.local": [dns.address_record(f"10.0.0.{host}") for host in range(60)],
    "loop.local": [dns.name_record(dns.CNAME, "loop.local")],
}


def dns_query(rng):
    name = rng.choice([b"\3web\5local\0", b"\4loop\5local\0"])
    query = damaged(rng, struct.pack("!6H", 7, 256, 1, 0, 0, 0) + name + b"\0\1\0\1", [*BYTES, "?", "\u00c0"])
    sent = []
    listener = SimpleNamespace(recvfrom=lambda _: (query, None), sendto=lambda answer, _: sent.append(answer))
    dns.serve_datagram(ZONE.get, listener)
    assert all(answer[:2] == query[:2] and len(answer) <= 512 for answer in sent)


def answering(data, ends):
    """One end of a socket pair, whose other end has said all that it will."""
    near, far = socket.socketpair()
    ends += near, far
    far.sendall(data)
    far.shutdown(socket.SHUT_WR)
    near.setblocking(False)
    return near


def probing(probe, *declared):
    ends = []
    try:
        with suppress(*declared):
            asyncio.run(asyncio.wait_for(probe(ends), 60))
    finally:
        for end in ends:
            end.close()


def grpc_answer(rng):
    frames = [(4, 0, b""), (1, 4, b"\x88"), (0, 0, b"\0\0\0\0\2\x08\x01"), (1, 5, b"")]
    data = b"".join(len(body).to_bytes(3) + bytes([kind, flags, 0, 0, 0, 1]) + body for kind, flags, body in frames)
    data = damaged(rng, data, BYTES)
    probing(lambda ends: grpc_probe.check_health(answering(data, ends), "pod", ""), ConnectionError, EOFError)


def http_answer(rng):
    heads = [
        "302 Found\r\nLocation: http://pod:81/b",
        "200 OK\r\nContent-Length: 2",
        "200 \r\nTransfer-Encoding: chunked",
    ]
    data = damaged(rng, f"HTTP/1.1 {rng.choice(heads)}\r\n\r\n2\r\nok\r\n0\r\n\r\n".encode(), HTTP_PIECES)

    async def probe(ends):
        async def dial(_):
            return answering(data, ends)

        await http_probe.get(dial, "http://pod:80/a", (), "probe")

    probing(probe, ConnectionError)


def webhook_answer(rng):
    patch = json.dumps(altered(rng, [{"op": "add", "path": "/a", "value": 1}])).encode()
    response = {
        "uid": "1",
        "allowed": False,
        "status": {"code": 403, "message": "no", "details": {}},
        "warnings": ["w"],
    }
    response |= {"patch": base64.b64encode(patch).decode(), "patchType": "JSONPatch"}
    review = altered(rng, {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
    body = json.dumps(review).encode()
    body = damaged(rng, body, JSON_PIECES) if rng.random() < 0.3 else body
    with suppress(BadAnswer):
        answer = read_answer(body, rng.choice(["v1", "v1beta1"]), "1", may_patch=True)
        orjson.dumps([answer.denial("hook").status, answer.operations()])


def aggregated_documents(rng):
    schema = {"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#/b", "enum": [1], "maximum": 1}}}
    resources = [{"name": "things", "kind": "Thing", "verbs": ["get"]}, {"name": "things/status"}]
    said = {
        "/apis": {"items": [{"metadata": {"name": "g"}, "versions": [{"version": "v1", "resources": [{}]}]}]},
        "/apis/g/v1": {"resources": resources},
        "/openapi/v3": {"paths": {"apis/g/v1": {"serverRelativeURL": "/openapi/v3/apis/g/v1?hash=1"}}},
        "/openapi/v2": {"definitions": {"Thing": schema}},
    }

    async def get(path, _):
        return Answer(200, json.dumps(altered(rng, said[path])).encode(), "application/json")

    async def fetch(server):
        for read in (documents.fetch_resources, documents.fetch_openapi_url, documents.fetch_definitions):
            orjson.dumps(await read(server))

    asyncio.run(fetch(SimpleNamespace(spec={"group": "g", "version": "v1"}, get=get)))


def rego_module(rng):
    """Every line keeps its number."""
    rule = (
        'package p\nimport data.lib.x # data.y\nviolation[{"msg": `data`}] { data.inventory["#"]; external_data(1) }\n'
    )
    module = slipped(rng, [rule], REGO_PIECES)
    with suppress(RuleError):
        bundle = Bundle.of(module, [slipped(rng, ["package lib.x\n"], REGO_PIECES)], "v0")
        assert bundle.files["template.rego"].count("\n") == module.count("\n")


TARGETS = {
    target.__name__: target
    for target in (dns_query, grpc_answer, http_answer, webhook_answer, aggregated_documents, rego_module)
}
