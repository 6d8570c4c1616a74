"""What another server says of its API. Its answers are not trusted to have the right shape."""

from contextlib import suppress
from typing import Any

import orjson

from ...registry.egress.dialer import DialError
from ...registry.meta.objects import Object, dig
from ..discovery import AGGREGATED_TYPE
from ..openapi.v2_protobuf import encode_document
from .extension_server import ExtensionServer


async def fetch_resources(server: ExtensionServer) -> list[Object] | None:
    """Of its group version, in the form of aggregated discovery; None if it does not tell."""
    group, version = server.spec["group"], server.spec["version"]
    for item in _objects(dig(await _fetch(server, "/apis", AGGREGATED_TYPE), "items")):
        for offered in _objects(item.get("versions")) if dig(item, "metadata", "name") == group else ():
            if offered.get("version") == version:
                return _objects(offered.get("resources"))
    listed = await _fetch(server, f"/apis/{group}/{version}")
    return summaries(_objects(listed.get("resources"))) if isinstance(listed, dict) else None


async def fetch_openapi_url(server: ExtensionServer) -> str | None:
    """Where its group version's OpenAPI v3 document is, with the hash by which clients cache it."""
    path = "apis/{group}/{version}".format_map(server.spec)
    url = dig(await _fetch(server, "/openapi/v3"), "paths", path, "serverRelativeURL")
    return url if isinstance(url, str) and url.partition("?")[0] == f"/openapi/v3/{path}" else None


async def fetch_definitions(server: ExtensionServer) -> Object:
    """Those of its OpenAPI v2 document."""
    definitions = dig(await _fetch(server, "/openapi/v2"), "definitions")
    try:
        encode_document({"swagger": "", "info": {"title": "", "version": ""}, "definitions": definitions})
    except (AttributeError, TypeError, ValueError):
        return {}  # or they would spoil the whole cluster's document
    return dict(definitions)


async def _fetch(server: ExtensionServer, path: str, accept: str = "application/json") -> Any:
    with suppress(DialError, ValueError):
        answer = await server.get(path, accept)
        return orjson.loads(answer.body) if answer.code == 200 else None
    return None


def _objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def summaries(entries: list[Object]) -> list[Object]:
    """A subresource may come without its resource, as custom metrics do."""
    found: dict[str, Object] = {}
    for entry in entries:
        resource, _, subresource = str(entry.get("name", "")).partition("/")
        scope = "Namespaced" if entry.get("namespaced") else "Cluster"
        blank = {"resource": resource, "responseKind": _kind({}), "scope": scope, "singularResource": "", "verbs": []}
        summary = found.setdefault(resource, blank)
        own = {"responseKind": _kind(entry), "verbs": entry.get("verbs") or []}
        if subresource:
            summary.setdefault("subresources", []).append({"subresource": subresource, **own})
        else:
            summary |= own | {"singularResource": entry.get("singularName", "")}
            summary |= {name: entry[name] for name in ("shortNames", "categories") if entry.get(name)}
    return list(found.values())


def _kind(entry: Object) -> Object:
    return {name: entry.get(name, "") for name in ("group", "version", "kind")}
