"""Whole OpenAPI documents for a list of resources."""

from collections.abc import Iterable

from ...registry.catalog.resource import Resource
from ...registry.meta.objects import Object
from ...registry.schema.table import Table
from .custom import add_custom_kinds
from .paths import is_builtin, resource_paths
from .schemas import META, Schemas

_SECURITY = {"BearerToken": {"type": "apiKey", "name": "authorization", "in": "header"}}


def v3_document(table: Table, resources: Iterable[Resource]) -> Object:
    schemas = Schemas(table, v3=True)
    paths = _describe(schemas, resources)
    components = {"schemas": dict(sorted(schemas.named.items())), "securitySchemes": _SECURITY}
    return {"openapi": "3.0.0", "info": _info(table), "paths": paths, "components": components}


def v2_document(table: Table, resources: Iterable[Resource]) -> Object:
    """Definitions only: clients take operations from v3."""
    schemas = Schemas(table, v3=False)
    _describe(schemas, resources)
    for name in ("APIGroupList", "APIResourceList", "APIVersions", "WatchEvent"):
        schemas.reference(META + name)
    return {"swagger": "2.0", "info": _info(table), "paths": {}, "definitions": dict(sorted(schemas.named.items()))}


def _info(table: Table) -> Object:
    return {"title": "Kubernetes", "version": table.version}


def _describe(schemas: Schemas, resources: Iterable[Resource]) -> dict[str, Object]:
    """The resources' paths. Every schema that those refer to is added to `schemas`."""
    paths: dict[str, Object] = {}
    for resource in resources:
        if not is_builtin(resource):
            add_custom_kinds(schemas, resource)
        paths |= resource_paths(schemas, resource)
    return dict(sorted(paths.items()))
