"""What the benchmarks share: a client that costs little, a realistic object, and ways to take a figure."""

import json
import statistics
import time
import zlib
from collections.abc import Callable
from http.client import HTTPResponse
from pathlib import Path
from typing import Any

from harness import server_at

JSON = "application/json"
DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"


class Refused(Exception):
    pass


class Connection:
    """Kept alive, and it parses no reply, so that what is measured is the server."""

    def __init__(self, kubeconfig: Path, timeout: float = 30) -> None:
        server = server_at(kubeconfig)
        self._http, self._token = server.connect(timeout), server.token

    def open(
        self, method: str, path: str, body: Any = None, content_type: str = JSON, accept: str = JSON
    ) -> HTTPResponse:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type, "Accept": accept}
        self._http.request(method, path, data, headers)
        return self._http.getresponse()

    def call(self, method: str, path: str, body: Any = None, content_type: str = JSON, accept: str = JSON) -> bytes:
        response = self.open(method, path, body, content_type, accept)
        answer = response.read()
        if response.status >= 300:
            raise Refused(f"{method} {path}: {response.status} {answer[:300]!r}")
        return answer


def deployment(name: str, image: str = "web:1") -> dict[str, Any]:
    number = zlib.crc32(name.encode()) % 9000  # no two are alike, as in real use
    container = {
        "name": "web",
        "image": image,
        "ports": [{"name": "http", "containerPort": 1024 + number}],
        "env": [{"name": f"SETTING_{n}", "value": f"{name}-{n}"} for n in range(5)],
        "resources": {
            "requests": {"cpu": f"{1 + number}m", "memory": "64Mi"},
            "limits": {"memory": f"{128 + number}Mi"},
        },
        "readinessProbe": {"httpGet": {"path": f"/ready/{number}", "port": "http"}},
        "volumeMounts": [{"name": "config", "mountPath": f"/etc/{name}"}],
    }
    pod = {"containers": [container], "volumes": [{"name": "config", "configMap": {"name": name}}]}
    template = {"metadata": {"labels": {"app": name}}, "spec": pod}
    spec = {"replicas": 2, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "labels": {"app": name}},
        "spec": spec,
    }


def median_ms(count: int, action: Callable[[int], object]) -> float:
    times = []
    for number in range(count):
        began = time.perf_counter()
        action(number)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def megabytes(pids: list[int]) -> float:
    """Resident memory. Linux only."""
    lines = (line for pid in pids for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024
