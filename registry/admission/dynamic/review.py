"""A request as an AdmissionRequest."""

from ...catalog.resource import Endpoint
from ...meta.objects import Object, split_api_version
from ..plugin import CONNECT, DELETE, Attributes

_WRITE_OPTIONS = ("dryRun", "fieldManager", "fieldValidation")


async def describe(attributes: Attributes, endpoint: Endpoint) -> Object:
    """With the objects in the version of `endpoint`, and without a uid."""
    request = attributes.request
    names = {
        "kind": _kind(endpoint),
        "resource": _resource(endpoint),
        "subResource": endpoint.subresource,
        "requestKind": _kind(request.endpoint),
        "requestResource": _resource(request.endpoint),
        "requestSubResource": endpoint.subresource,
        "name": attributes.name,
        "namespace": attributes.namespace,
    }
    return {key: value for key, value in names.items() if value} | {
        "operation": attributes.operation,
        "userInfo": request.user.info(),
        "object": await _in_version(attributes, attributes.obj, endpoint),
        "oldObject": await _in_version(attributes, attributes.old, endpoint),
        "dryRun": request.dry_run,
        "options": _options(attributes),
    }


async def replace_object(attributes: Attributes, endpoint: Endpoint, decoded: Object) -> None:
    """Default what a mutation made of the object in the version of `endpoint`, and go on with that."""
    endpoint.codec.default(decoded)
    if attributes.operation == CONNECT:
        attributes.obj = decoded
    else:
        scheme = attributes.request.endpoint.scheme
        (attributes.obj,) = await scheme.convert_all([endpoint.codec.shape(decoded)], attributes.new["apiVersion"])


def _kind(endpoint: Endpoint) -> Object:
    group, version = split_api_version(endpoint.api_version)
    return {"group": group, "version": version, "kind": endpoint.kind}


def _resource(endpoint: Endpoint) -> Object:
    resource = endpoint.resource
    return {"group": resource.group, "version": resource.version, "resource": resource.plural}


async def _in_version(attributes: Attributes, obj: Object | None, endpoint: Endpoint) -> Object | None:
    if obj is None:
        return None
    if attributes.operation == CONNECT:
        return {"kind": endpoint.kind, "apiVersion": endpoint.api_version, **obj}
    (converted,) = await attributes.request.endpoint.scheme.convert_all([obj], endpoint.api_version)
    return endpoint.codec.shape(converted)


def _options(attributes: Attributes) -> Object | None:
    """Those of a patch are shown as those of the create or the update that it turns out to be."""
    if attributes.operation == CONNECT:
        return None
    options = attributes.request.options
    if attributes.operation != DELETE:
        options = {name: options[name] for name in _WRITE_OPTIONS if options.get(name)}
    return options | {"kind": f"{attributes.operation.title()}Options", "apiVersion": "meta.k8s.io/v1"}
