"""A small HTTP client, so that a test says nothing that a real API server would not understand."""

import base64
import http.client
import json
import ssl
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "json": "application/json-patch+json",
    "apply": "application/apply-patch+yaml",
}


@dataclass
class Reply:
    code: int
    body: object
    headers: http.client.HTTPMessage

    def __getitem__(self, key):
        return self.body[key]

    def ok(self):
        assert self.code < 300, self.body
        return self.body

    @property
    def warnings(self):
        return [json.loads(header.removeprefix("299 - ")) for header in self.headers.get_all("Warning", [])]

    @property
    def causes(self):
        """The faults of an Invalid, each as `field: message`."""
        assert self.code == 422, self.body
        return [f"{cause['field']}: {cause['message']}" for cause in self.body["details"]["causes"]]


class Api:
    """`{ns}` in a path is this client's namespace. Other keyword arguments become query parameters."""

    def __init__(self, kubeconfig, namespace="default"):
        config = json.loads(Path(kubeconfig).read_text())
        cluster = config["clusters"][0]["cluster"]
        self.kubeconfig = kubeconfig
        self.ns = namespace
        self.address = urlsplit(cluster["server"]).netloc
        self.token = config["users"][0]["user"]["token"]
        self.tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self._connection = self.connect()

    def connect(self, timeout=30):
        return http.client.HTTPSConnection(self.address, context=self.tls, timeout=timeout)

    def close(self):
        self._connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def request(self, method, path, body=None, content_type="application/json", headers=None, **query):
        data = body if body is None or isinstance(body, str | bytes) else json.dumps(body)
        sent = self._headers() | ({} if data is None else {"Content-Type": content_type}) | (headers or {})
        self._connection.request(
            method, self._target(path, query), data.encode() if isinstance(data, str) else data, sent
        )
        response = self._connection.getresponse()
        text = response.read().decode(errors="replace")
        is_json = response.getheader("Content-Type", "").startswith("application/json")
        return Reply(response.status, json.loads(text) if is_json and text else text, response.headers)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def table(self, path, **options):
        return self.get(path, headers={"Accept": "application/json;as=Table;v=v1;g=meta.k8s.io"}, **options)

    def post(self, path, body, **options):
        return self.request("POST", path, body, **options)

    def put(self, path, body, **options):
        return self.request("PUT", path, body, **options)

    def delete(self, path, body=None, **options):
        return self.request("DELETE", path, body, **options)

    def patch(self, path, body, style="merge", **options):
        return self.request("PATCH", path, body, PATCH_TYPES[style], **options)

    def apply(self, path, body, manager, **options):
        return self.patch(path, body, "apply", fieldManager=manager, **options)

    @contextmanager
    def watch(self, path, **query):
        """Yields an iterator of events, on a connection of its own that is already watching."""
        with closing(self.connect()) as connection:
            connection.request("GET", self._target(path, {"watch": True, **query}), headers=self._headers())
            with connection.getresponse() as response:
                yield (json.loads(line) for line in response)

    def _target(self, path, query):
        words = {key: str(value).lower() if isinstance(value, bool) else value for key, value in query.items()}
        return path.replace("{ns}", self.ns) + (f"?{urlencode(words)}" if words else "")

    def _headers(self):
        return {"Authorization": f"Bearer {self.token}", "User-Agent": "tests/1"}
