"""The operations of a resource. kubectl reads them to find a kind's schema, patch types and query parameters."""

from collections.abc import Iterator

from ...registry.catalog.resource import Endpoint, Resource
from ...registry.meta.objects import Object
from .custom import custom_name
from .schemas import META, Schemas, group_version_kind

_WRITE = {"dryRun": "string", "fieldManager": "string", "fieldValidation": "string"}
_SELECT = {"continue": "string", "fieldSelector": "string", "labelSelector": "string", "limit": "integer"}
_SELECT |= {"resourceVersion": "string", "resourceVersionMatch": "string", "sendInitialEvents": "boolean"}
_SELECT |= {"timeoutSeconds": "integer"}
_DELETE = {"dryRun": "string", "gracePeriodSeconds": "integer", "orphanDependents": "boolean"}
_DELETE |= {"propagationPolicy": "string"}
# By verb: the method, the action, the first word of the operation's id, and the query parameters.
_OPERATIONS = {
    "list": ("get", "list", "list", _SELECT | {"allowWatchBookmarks": "boolean", "watch": "boolean"}),
    "create": ("post", "post", "create", _WRITE),
    "deletecollection": ("delete", "deletecollection", "delete", _SELECT | _DELETE),
    "get": ("get", "get", "read", {}),
    "update": ("put", "put", "replace", _WRITE),
    "delete": ("delete", "delete", "delete", _DELETE),
    "patch": ("patch", "patch", "patch", _WRITE | {"force": "boolean"}),
}
_PATCH_TYPES = ["application/apply-patch+yaml", "application/json-patch+json", "application/merge-patch+json"]
_STRATEGIC = "application/strategic-merge-patch+json"
_STREAMS = ("attach", "exec", "log", "portforward", "proxy")


def root_path(group: str, version: str) -> str:
    return f"apis/{group}/{version}" if group else f"api/{version}"


def is_builtin(resource: Resource) -> bool:
    return resource.table.kind_name(resource.api_version, resource.kind) is not None


def kind_reference(schemas: Schemas, resource: Resource, api_version: str, kind: str) -> Object:
    return schemas.reference(resource.table.kind_name(api_version, kind) or custom_name(resource, kind))


def resource_paths(schemas: Schemas, resource: Resource) -> dict[str, Object]:
    paths: dict[str, Object] = {}
    for endpoint in resource.endpoints.values():
        for verb in _OPERATIONS if endpoint.subresource not in _STREAMS else ():
            for path in _paths(endpoint, verb) if verb in endpoint.verbs else ():
                names = [name for name in ("name", "namespace") if f"{{{name}}}" in path]
                parameters = [_parameter(name, "string", "path") | {"required": True} for name in names]
                item = paths.setdefault(path, {"parameters": [*parameters, _parameter("pretty", "string")]})
                item[_OPERATIONS[verb][0]] = _operation(schemas, endpoint, verb, "namespace" in names)
    return paths


def _paths(endpoint: Endpoint, verb: str) -> Iterator[str]:
    resource = endpoint.resource
    root = root_path(resource.group, resource.version)
    collection = f"/{root}{'/namespaces/{namespace}' if resource.namespaced else ''}/{resource.plural}"
    if endpoint.subresource:
        yield f"{collection}/{{name}}/{endpoint.subresource}"
    else:
        yield collection if verb in ("list", "create", "deletecollection") else f"{collection}/{{name}}"
    if verb == "list" and resource.namespaced:
        yield f"/{root}/{resource.plural}"


def _parameter(name: str, json_type: str, place: str = "query") -> Object:
    return {"name": name, "in": place, "schema": {"type": json_type, "uniqueItems": True}}


def _operation(schemas: Schemas, endpoint: Endpoint, verb: str, in_namespace: bool) -> Object:
    resource = endpoint.resource
    _, action, word, query = _OPERATIONS[verb]
    first, *others = (resource.group.removesuffix(".k8s.io") or "core").split(".")
    group = first + "".join(map(str.capitalize, others))
    subject = "Collection" * (verb == "deletecollection") + "Namespaced" * in_namespace + resource.kind
    subject += endpoint.subresource.capitalize() + "ForAllNamespaces" * (resource.namespaced and not in_namespace)
    own = kind_reference(
        schemas, resource, endpoint.api_version, resource.list_kind if verb == "list" else endpoint.kind
    )
    answer = schemas.reference(META + "Status") if word == "delete" else own
    success = {"description": "OK", "content": _content(["application/json", "application/yaml"], answer)}
    codes = ("200", "201") if verb in ("create", "update", "patch") else ("200",)
    return {
        "tags": [f"{group}_{resource.version}"],
        "operationId": f"{word}{group[0].upper()}{group[1:]}{resource.version.capitalize()}{subject}",
        "parameters": [_parameter(name, json_type) for name, json_type in sorted(query.items())],
        **_request_body(schemas, resource, word, own),
        "responses": dict.fromkeys(codes, success) | {"401": {"description": "Unauthorized"}},
        "x-kubernetes-action": action,
        "x-kubernetes-group-version-kind": group_version_kind(endpoint.api_version, endpoint.kind),
    }


def _request_body(schemas: Schemas, resource: Resource, word: str, own: Object) -> Object:
    if word == "delete":
        return {"requestBody": {"content": _content(["*/*"], schemas.reference(META + "DeleteOptions"))}}
    if word == "patch":
        media_types = [*_PATCH_TYPES, _STRATEGIC] if is_builtin(resource) else _PATCH_TYPES
        return {"requestBody": {"content": _content(media_types, schemas.reference(META + "Patch")), "required": True}}
    if word in ("create", "replace"):
        return {"requestBody": {"content": _content(["*/*"], own), "required": True}}
    return {}


def _content(media_types: list[str], schema: Object) -> Object:
    return {media_type: {"schema": schema} for media_type in media_types}
