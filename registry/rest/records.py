"""From objects to the records that the log stores."""

from collections.abc import Callable
from typing import Any

from ...storage.record import Pairs, Record, key_of
from ..catalog.resource import Resource
from ..gocompat.text import byte_length, dump_json
from ..meta import errors
from ..meta.objects import Object
from .request import Request

MAX_OBJECT_BYTES = 3 * 2**19
_MAX_MESSAGE_BYTES = 2**21
_VERSION = b'"resourceVersion":"%b"'
_ETCD_FOLDERS = {
    "endpoints": "services/endpoints",
    "ingresses": "ingress",
    "nodes": "minions",
    "replicationcontrollers": "controllers",
    "services": "services/specs",
}


def key_for(obj: Object) -> str:
    return key_of(obj["metadata"].get("namespace", ""), obj["metadata"]["name"])


def fields_for(resource: Resource, obj: Object) -> Pairs:
    fields = {name: value for name, value in resource.selectable_fields(obj).items() if value}
    fields["metadata.name"] = obj["metadata"]["name"]
    if namespace := obj["metadata"].get("namespace"):
        fields["metadata.namespace"] = namespace
    return fields


def builder(resource: Resource, obj: Object, encoded: bytes = b"", key: str = "") -> Callable[[int], Record]:
    """For a shaped object in the stored version. It is given its resourceVersion when the record is built.

    `encoded` is its JSON and `key` its key, if they are at hand.
    """

    def build(revision: int) -> Record:
        meta = obj["metadata"]
        parts = encoded.split(_VERSION % str(meta.get("resourceVersion")).encode())
        meta["resourceVersion"] = str(revision)
        # With more parts, a reference to another object has the same text.
        data = (_VERSION % str(revision).encode()).join(parts) if len(parts) == 2 else _encode(obj)
        labels = meta.get("labels") or {}
        return Record(resource.storage, key or key_for(obj), revision, data, labels, fields_for(resource, obj))

    return build


def _encode(obj: Object) -> bytes:
    # orjson's result keeps the spare room of its buffer, which a record would hold on to for good.
    return bytes(memoryview(dump_json(obj)))


def encode_within_limit(obj: Object, typed: bool, may_drop_owners: bool) -> bytes:
    """Refuses what etcd would. As there, an object that fits only without its managedFields loses them."""
    data = dump_json(obj)
    if len(data) <= MAX_OBJECT_BYTES:
        return data
    size = _packed_size(obj) if typed else len(data)
    if size <= MAX_OBJECT_BYTES:
        return data
    if may_drop_owners and obj["metadata"].pop("managedFields", None):
        return encode_within_limit(obj, typed, False)
    if size > _MAX_MESSAGE_BYTES:
        sizes = f"({size} vs. {_MAX_MESSAGE_BYTES})"
        raise errors.unclassified(
            f"rpc error: code = ResourceExhausted desc = trying to send message larger than max {sizes}"
        )
    raise errors.unclassified("etcdserver: request is too large")


def _packed_size(value: Any) -> int:
    """About the size as protobuf, in which the real server stores built-in kinds: text has no escapes there."""
    if isinstance(value, dict):
        return sum(len(key) + _packed_size(item) for key, item in value.items()) + 2
    if isinstance(value, list):
        return sum(map(_packed_size, value))
    return byte_length(value) + 2 if isinstance(value, str) else 2


def etcd_key(resource: Resource, request: Request) -> str:
    """Where the real server keeps an object, which some of its messages tell. A dry run never gets to etcd's prefix."""
    prefix = "" if request.dry_run else "/registry"
    if resource.scheme.codecs[resource.api_version].typed and not resource.group.startswith(("apiext", "apireg")):
        return f"{prefix}/{_ETCD_FOLDERS.get(resource.plural, resource.plural)}/{request.key}"
    return f"{prefix}/{resource.group}/{resource.plural}/{request.key}"


class finishing:
    """Around one attempt at a write: afterwards, tells the request's finishers whether it was stored."""

    __slots__ = ("_request",)

    def __init__(self, request: Request) -> None:
        self._request = request

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        while self._request.finishers:
            self._request.finishers.pop()(failure is None and not self._request.dry_run)
