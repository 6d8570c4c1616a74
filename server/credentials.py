"""A cluster's certificate authority and tokens, and the kubeconfig files that hold them."""

import base64
import os
import secrets
import ssl
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import orjson

from ..registry.meta.objects import Object
from ..registry.meta.users import ADMIN, User
from . import certificates
from .settings import CONTEXT


class Credentials:
    def __init__(self, stored: Mapping[str, str]) -> None:
        """From the settings of a data file, or new if they have none."""
        if "token" in stored:
            self.token = stored["token"]
            self.authority = certificates.Pair.from_pem(stored["ca_certificate"], stored["ca_key"])
        else:
            self.token = secrets.token_urlsafe(32)
            self.authority = certificates.new_authority()
        self.front_proxy_authority = (
            certificates.Pair.from_pem(stored["front_proxy_certificate"], stored["front_proxy_key"])
            if "front_proxy_key" in stored
            else certificates.new_authority("front-proxy-ca")
        )
        self.users = {self.token: ADMIN}

    def to_store(self) -> dict[str, str]:
        return {
            "token": self.token,
            "ca_certificate": self.authority.certificate_pem,
            "ca_key": self.authority.key_pem,
            "front_proxy_certificate": self.front_proxy_authority.certificate_pem,
            "front_proxy_key": self.front_proxy_authority.key_pem,
        }

    def issue_token(self, user: User) -> str:
        """It lasts until the server stops."""
        token = secrets.token_urlsafe(32)
        self.users[token] = user
        return token

    def tls(self, hosts: Iterable[str], serving: tuple[Path, Path] | None, client_ca: Path | None) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if serving:
            context.load_cert_chain(*serving)
        else:
            certificates.new_server_certificate(self.authority, hosts).load_into(context)
        context.load_verify_locations(cafile=client_ca, cadata=self.authority.certificate_pem)
        context.verify_mode = ssl.CERT_OPTIONAL
        context.num_tickets = 0
        context.set_alpn_protocols(["http/1.1"])
        return context

    def write_kubeconfig(self, path: Path, url: str, token: str = "") -> None:
        """It appears whole or not at all, and only its owner can read it."""
        token = token or self.token
        self.write_kubeconfig_of(url, path, token, self.users[token].name, "default")

    def write_kubeconfig_of(self, url: str, path: Path, token: str, user: str, namespace: str) -> None:
        write_config(path, self.kubeconfig_of(url, token, user, namespace))

    def kubeconfig_of(self, url: str, token: str, user: str, namespace: str) -> Object:
        authority = base64.b64encode(self.authority.certificate_pem.encode()).decode()
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": CONTEXT,
            "clusters": [{"name": CONTEXT, "cluster": {"server": url, "certificate-authority-data": authority}}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": user, "namespace": namespace}}],
        }


def write_config(path: Path, config: Object) -> None:
    write_privately(path, orjson.dumps(config, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def write_privately(path: Path, content: bytes) -> None:
    """Replace a file in one step, with mode 0600."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
