"""Pods that do things, and a client's side of the streams that reach them."""

import json
import struct
import threading
import zlib
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler

import websocket

from kubesim.server.streams.spdy_dictionary import DICTIONARY

PODS = "/api/v1/namespaces/{ns}/pods"


def start_pod(kube, name="web", image="web", **container):
    spec = {"containers": [{"name": "main", "image": image, **container}], "terminationGracePeriodSeconds": 0}
    kube.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": image}}, "spec": spec})
    kube.settle()


def add_service(kube, name, *ports):
    spec = {"selector": {"app": name}, "ports": list(ports)}
    kube.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec})
    kube.settle()


def serve_connections(listener, handle):
    """Each on a thread of its own, until the container stops."""

    def run(connection, address):
        with suppress(OSError), connection:
            handle(connection, address)

    while True:
        threading.Thread(target=run, args=listener.accept(), daemon=True).start()


def serve_http(listener, answer, tls=None):
    """`answer` takes a BaseHTTPRequestHandler, and returns a code, headers and a body, unless it has answered."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if answered := answer(self):
                code, headers, body = answered
                if not isinstance(body, bytes):
                    headers, body = {"Content-Type": "application/json"} | headers, json.dumps(body).encode()
                self.send_response(code)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = respond

        def log_message(self, *_):
            pass

    def handle(connection, address):
        with tls.wrap_socket(connection, server_side=True) if tls else connection as opened:
            Handler(opened, address, None)

    serve_connections(listener, handle)


def open_websocket(api, path, *protocols):
    return closing(
        websocket.create_connection(
            f"wss://{api.address}{path.replace('{ns}', api.ns)}",
            header={"Authorization": f"Bearer {api.token}"},
            subprotocols=protocols or None,
            sslopt={"context": api.tls},
            http_no_proxy=["*"],
            timeout=30,
        )
    )


def messages(socket):
    """Until the server closes it."""
    return list(iter(socket.recv, ""))


@contextmanager
def upgraded(api, path, headers):
    """The head of the answer, and the connection after it as a file."""
    with closing(api.connect()) as connection:
        connection.request(
            "POST",
            path.replace("{ns}", api.ns),
            headers={"Authorization": f"Bearer {api.token}", "Connection": "Upgrade"} | headers,
        )
        with connection.sock.makefile("rwb") as file:
            yield b"".join(iter(file.readline, b"\r\n")).decode(), file


def header_block(headers):
    words = [word.encode() for pair in headers.items() for word in pair]
    return len(headers).to_bytes(4) + b"".join(len(word).to_bytes(4) + word for word in words)


class SpdyEncoder:
    def __init__(self):
        self._deflater = zlib.compressobj(zdict=DICTIONARY)

    def open(self, stream, block):
        body = struct.pack("!IIH", stream, 0, 0) + self._deflater.compress(block)
        return self.control(1, body + self._deflater.flush(zlib.Z_SYNC_FLUSH))

    def control(self, kind, body):
        return struct.pack("!HHI", 0x8003, kind, len(body)) + body

    def data(self, stream, data, last=False):
        return struct.pack("!II", stream, last << 24 | len(data)) + data


def read_frame(file):
    """`("data", stream, bytes)`, or a control frame's type with its stream; None at the end."""
    if not (head := file.read(8)):
        return None
    first, second = struct.unpack("!II", head)
    body = file.read(second & 0xFFFFFF)
    return (first & 0xFFFF, int.from_bytes(body[:4])) if first >> 31 else ("data", first, body)
