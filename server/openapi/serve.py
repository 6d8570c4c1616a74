"""Answers under /openapi. A document is built when it is first asked for, and again after its resources change."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import orjson

from ...registry.catalog.catalog import Catalog
from ...registry.catalog.resource import Resource
from ...registry.meta.objects import Object
from ...registry.schema.table import Table
from ..responses import TEXT
from ..transport.messages import HttpRequest, Response
from .documents import v2_document, v3_document
from .paths import root_path
from .v2_protobuf import encode_document

_JSON = "application/json"
_V2_PROTOBUF = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"
_V2_FORMS: dict[str, Callable[[Table, list[Resource]], bytes]] = {
    _JSON: lambda table, resources: orjson.dumps(v2_document(table, resources)),
    _V2_PROTOBUF: lambda table, resources: encode_document(v2_document(table, resources)),
}
_V3_FORMS: dict[str, Callable[[Table, list[Resource]], bytes]] = {
    _JSON: lambda table, resources: orjson.dumps(v3_document(table, resources)),
}


@dataclass
class _Document:
    resources: list[Resource]
    generation: int  # of the catalog, when these resources were first seen together
    encoded: dict[str, tuple[bytes, str]] = field(default_factory=dict)  # body and ETag, by media type


class OpenApi:
    """One cluster's documents, by their path below /openapi/."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._generation = -1
        self._documents: dict[str, _Document] = {}

    def serve(self, request: HttpRequest) -> Response:
        path, documents = request.path.removeprefix("/openapi/"), self.documents()
        if path == "v3":
            return _index(documents, {})
        if not (document := documents.get(path)):
            return Response(b"" if path.startswith("v3/") else b"404 page not found\n", 404, TEXT)
        forms = _V2_FORMS if path == "v2" else _V3_FORMS
        if not (media_type := _negotiate(request.headers.get("Accept", ""), list(forms))):
            return Response(status=406)
        if media_type not in document.encoded:
            body = forms[media_type](self._catalog.table, document.resources)
            document.encoded[media_type] = body, f'"{hashlib.sha256(body).hexdigest().upper()}"'
        body, etag = document.encoded[media_type]
        # Ports are reused by other clusters, so a client must ask before it trusts its cache.
        headers = (("ETag", etag), ("Cache-Control", "no-cache, private"), ("Vary", "Accept"))
        if request.headers.get("If-None-Match") == etag:
            return Response(status=304, headers=headers)
        return Response(body=body, content_type=media_type, headers=headers)

    def serve_with(self, request: HttpRequest, paths: Object, definitions: Object) -> Response:
        """With what other servers add to the index of version 3, and to the document of version 2."""
        if request.path == "/openapi/v3":
            return _index(self.documents(), paths)
        if not definitions or not (media_type := _negotiate(request.headers.get("Accept", ""), list(_V2_FORMS))):
            return self.serve(request)
        document = v2_document(self._catalog.table, self._catalog)
        document["definitions"] = definitions | document["definitions"]
        encode = orjson.dumps if media_type == _JSON else encode_document
        return Response(body=encode(document), content_type=media_type)

    def documents(self) -> dict[str, _Document]:
        if self._generation != self._catalog.generation:
            self._generation = self._catalog.generation
            covered = {"v2": list(self._catalog)}
            for resource in self._catalog:
                covered.setdefault(f"v3/{root_path(resource.group, resource.version)}", []).append(resource)
            self._documents = {path: self._document(path, resources) for path, resources in covered.items()}
        return self._documents

    def _document(self, path: str, resources: list[Resource]) -> _Document:
        known = self._documents.get(path)
        return known if known and known.resources == resources else _Document(resources, self._generation)


def _index(documents: dict[str, _Document], others: Object) -> Response:
    paths = {
        path.removeprefix("v3/"): {"serverRelativeURL": f"/openapi/{path}?hash={document.generation:08X}"}
        for path, document in sorted(documents.items())
        if path != "v2"
    }
    return Response(body=orjson.dumps({"paths": paths | others}), content_type=_JSON)


def _negotiate(accept: str, offered: list[str]) -> str | None:
    for choice in (accept or "*/*").split(","):
        # Clients write an `@` into the protobuf type, which is not allowed in the reply's.
        media_type = choice.partition(";")[0].strip().replace("@", ".")
        if media_type in offered:
            return media_type
        if media_type in ("*/*", "application/*"):
            return offered[0]
    return None
