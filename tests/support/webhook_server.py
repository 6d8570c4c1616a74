"""A webhook server on loopback, over TLS, for admission and conversion alike."""

import base64
import json
import ssl
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from kubesim.server.certificates import new_authority, new_server_certificate


def allow(_request):
    return {"allowed": True}


def deny(message="no", **status):
    return lambda _request: {"allowed": False, "status": {"message": message, **status}}


def patched(*operations):
    return {"allowed": True, "patchType": "JSONPatch", "patch": _encoded(json.dumps(operations))}


def _encoded(text):
    return base64.b64encode(text.encode()).decode()


class WebhookServer:
    """A handler takes a review's `request`. It returns the `response`, or else a code and the whole body as text."""

    def __init__(self, hosts=("127.0.0.1",), leaf=None):
        """A `leaf` that is given is trusted through `leaf_bundle`."""
        authority = new_authority()
        leaf = leaf or new_server_certificate(authority, hosts)
        self.ca_bundle, self.leaf_bundle = _encoded(authority.certificate_pem), _encoded(leaf.certificate_pem)
        self.requests = []
        self.handlers = {}  # by path
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:
            pem = Path(folder, "server.pem")
            pem.write_text(leaf.certificate_pem + leaf.key_pem)
            context.load_cert_chain(pem)
        self._server = ThreadingTCPServer(("127.0.0.1", 0), _Handler)  # an HTTPServer would call getfqdn
        self._server.daemon_threads = True
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self._server.owner = self
        self.url = f"https://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def client_config(self, handler):
        path = f"/hook-{len(self.handlers)}"
        self.handlers[path] = handler
        return {"url": self.url + path, "caBundle": self.ca_bundle}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # the caller may distrust the certificate, or give up waiting
            super().handle()

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        self.server.owner.requests.append(request)
        answer = self.server.owner.handlers[urlsplit(self.path).path](request)
        if isinstance(answer, tuple):
            (code, text), content_type = answer, "text/plain"
        else:
            code, content_type = 200, "application/json"
            text = json.dumps(review | {"response": {"uid": request.get("uid")} | answer})
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
