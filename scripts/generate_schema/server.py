"""A real kube-apiserver on loopback, for as long as it takes to read its OpenAPI and discovery documents."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

Get = Callable[[str], Any]


def find_program(name: str) -> Path:
    prefix = os.environ.get("K8S_PROGRAMS")
    found = shutil.which(name, path=os.pathsep.join([prefix, f"{prefix}/bin"]) if prefix else None)
    if not found:
        raise SystemExit(f"{name} was not found: put it on PATH, or set K8S_PROGRAMS to its folder")
    return Path(found)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def _running(name: str, flags: dict[str, Any]) -> Iterator[None]:
    command = [find_program(name), *(f"--{flag}={value}" for flag, value in flags.items())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def real_server() -> Iterator[Get]:
    """Yields a function that fetches a path, waiting until the server has it."""
    port, token = _free_port(), secrets.token_hex()
    clients, peers = (f"http://127.0.0.1:{_free_port()}" for _ in range(2))
    with tempfile.TemporaryDirectory() as folder:
        key, tokens = Path(folder, "accounts.key"), Path(folder, "tokens.csv")
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        key.write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*form))
        tokens.write_text(f"{token},admin,admin,system:masters\n")
        etcd = {
            "data-dir": f"{folder}/etcd",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
        }
        apiserver = {
            "etcd-servers": clients,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": folder,
            "token-auth-file": tokens,
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
        }
        with _running("etcd", etcd), _running("kube-apiserver", apiserver):
            authority = Path(folder, "apiserver.crt")
            _fetch(f"https://127.0.0.1:{port}/readyz", authority, token)
            yield lambda path: json.loads(_fetch(f"https://127.0.0.1:{port}{path}", authority, token))


def _fetch(url: str, authority: Path, token: str) -> bytes:
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}", "Accept": "application/json"})
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
            return urllib.request.build_opener(urllib.request.ProxyHandler({}), https).open(request, timeout=30).read()
        time.sleep(0.2)
    raise SystemExit(f"kube-apiserver did not answer {url}")
