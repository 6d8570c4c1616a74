"""Calls the controls of a running kubesim server."""

import base64
import http.client
import os
import ssl
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson
from cyclopts import Parameter

from ..manifests.documents import as_text, documents_in, read_bytes
from ..manifests.errors import located
from ..server.settings import CONTEXT, KIND_CONTEXT
from .console import CommandError

_HOW = "start `kubesim serve`, and run the export line that it prints"


@Parameter(name="*")
@dataclass(kw_only=True)
class Remote:
    """A running server.

    Parameters
    ----------
    kubeconfig
        The admin's kubeconfig of the running server. The default is $KUBECONFIG.
    """

    kubeconfig: Path | None = None

    def call(self, control: str, /, **arguments: object) -> Any:
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            body = orjson.dumps(given)
        except TypeError as error:
            raise CommandError(f"an argument cannot be sent: {error}") from None
        return orjson.loads(self.send(control, body))["result"]

    def send(self, control: str, body: bytes) -> bytes:
        address, tls, token = self._credentials()
        try:
            with closing(http.client.HTTPSConnection(address, context=tls)) as connection:
                connection.request("POST", f"/kubesim/{control}", body, {"Authorization": f"Bearer {token}"})
                response = connection.getresponse()
                answer = response.read()
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise CommandError(f"cannot reach kubesim at {address}: {error}; {_HOW}") from None
        if response.status != 200:
            is_status = response.getheader("Content-Type", "").startswith("application/json")
            raise CommandError(orjson.loads(answer)["message"] if is_status else f"{address} is not a kubesim server")
        return answer

    def _credentials(self) -> tuple[str, ssl.SSLContext, str]:
        """Only kubesim's own context is used, so that no other cluster is ever called."""
        paths = [str(self.kubeconfig)] if self.kubeconfig else os.environ.get("KUBECONFIG", "").split(os.pathsep)
        for path in map(Path, filter(None, paths)):
            with located(path):
                _, config = next(documents_in(as_text(read_bytes(path))), (0, {}))
            try:
                context = _own_context(config)
                cluster, user = _entry(config, "cluster", context["cluster"]), _entry(config, "user", context["user"])
                authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
                address = urlsplit(str(cluster["server"])).netloc
                return address, ssl.create_default_context(cadata=authority), user["token"]
            except (LookupError, TypeError, ValueError, ssl.SSLError):
                continue
        named = f"{os.pathsep.join(paths)} is not kubesim's kubeconfig" if any(paths) else "KUBECONFIG is not set"
        raise CommandError(f"{named}; {_HOW}")


def _own_context(config: Any) -> Any:
    """With the profile `kind` it has none, but it has a user that a real kind cluster lacks."""
    contexts = {entry["name"]: entry["context"] for entry in config["contexts"]}
    return contexts.get(CONTEXT, {"cluster": KIND_CONTEXT, "user": CONTEXT})


def _entry(config: Any, kind: str, name: str) -> Any:
    return {entry["name"]: entry[kind] for entry in config[f"{kind}s"]}[name]


def split_name(subject: str) -> tuple[str, str]:
    kind, _, name = subject.partition("/")
    if not (kind and name):
        raise CommandError(f"{subject!r} is not KIND/NAME, such as deployment/web")
    return kind, name
