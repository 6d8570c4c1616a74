"""The versions of one kind: how each is read and defaulted, and how they convert."""

from collections.abc import Awaitable, Callable
from functools import cached_property

import orjson

from ...storage.record import Record
from ..meta.objects import Object
from . import decode
from .node import Node
from .plans import Keys
from .table import DEFAULT_TABLE, Table


def _no_defaults(obj: Object) -> None:
    return None


class Codec:
    """One version of a kind."""

    typed = True  # a Go type on the real server: takes protobuf and strategic patches, and lists omit items' kinds

    def __init__(
        self,
        api_version: str,
        kind: str,
        node: Node,
        default: Callable[[Object], None] = _no_defaults,
        table: Table = DEFAULT_TABLE,
    ):
        self.api_version = api_version
        self.kind = kind
        self.node = node
        self.default = default
        self.table = table  # of the other kinds that a body may claim to be
        self._stamp = {"kind": kind, "apiVersion": api_version}

    def decode(self, value: Object, unknown: list[str], untouched: Keys = ()) -> Object:
        """A checked copy of parsed JSON. Unknown fields are dropped, and their paths are added to `unknown`.

        The fields in `untouched` are as they were stored, and need no check.
        """
        return self._stamped(decode.decode(self.node, value, unknown, untouched=untouched))

    def decode_merged(self, value: Object) -> Object:
        """As `decode`, for the result of a server-side apply."""
        return self._stamped(decode.decode(self.node, value, [], unstructured=True))

    def shape(self, obj: Object, untouched: Keys = ()) -> Object:
        """A copy as it goes on the wire: in Go's order, and without the empty values that Go leaves out.

        The fields in `untouched` are in shape already, and need not be copied.
        """
        return self._stamped(decode.shape(self.node, obj, untouched))

    def _stamped(self, obj: Object) -> Object:
        """The kind and the version come first, and are the codec's, whatever the object says."""
        return self._stamp | obj | self._stamp

    @cached_property
    def blank(self) -> Object:
        """The object with nothing set. It is shared, so never change it."""
        return self.shape({})

    @property
    def openapi_schema(self) -> Object:
        """What is published for a kind that is not in the generated table."""
        return {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


class Conversion:
    """Another version of a kind, as a view of the stored one. Both directions may change their argument."""

    def default(self, obj: Object) -> None:
        """Fill in this version's defaults."""

    def to_stored(self, obj: Object) -> Object:
        return obj

    def from_stored(self, obj: Object) -> Object:
        return obj


class ConversionPending(Exception):
    """A conversion needs I/O. Pure code lets this pass; its caller awaits `fetch` and runs that code again."""

    def __init__(self, fetch: Callable[[], Awaitable[None]]) -> None:
        self.fetch = fetch


class Scheme:
    def __init__(self, stored: Codec, others: list[tuple[Codec, Conversion]] | None = None) -> None:
        self.storage_version = stored.api_version
        self.codecs = {stored.api_version: stored} | {codec.api_version: codec for codec, _ in others or ()}
        self._conversions = {codec.api_version: conversion for codec, conversion in others or ()}

    def hub(self, api_version: str) -> str:
        """The version in which admission and the strategy see an object that was sent as `api_version`."""
        return self.storage_version

    def convert(self, obj: Object, api_version: str) -> Object:
        """`obj` itself if it has that version already, else a new object. May raise ConversionPending."""
        source = obj["apiVersion"]
        if source == api_version:
            return obj
        obj = self.codecs[source].shape(obj)
        if source != self.storage_version:
            obj = self.codecs[self.storage_version].shape(self._conversions[source].to_stored(obj))
        if api_version != self.storage_version:
            obj = self.codecs[api_version].shape(self._conversions[api_version].from_stored(obj))
        return obj

    async def convert_all(self, objects: list[Object], api_version: str) -> list[Object]:
        """Like `convert`, for callers that can wait."""
        return [self.convert(obj, api_version) for obj in objects]

    def read(self, record: Record) -> Object:
        """The object in a record, in the version that it was stored in."""
        obj: Object = orjson.loads(record.data)
        return obj

    def serves_as_stored(self, record: Record, api_version: str) -> bool:
        """Whether the record's bytes are already the answer for a reader of this version."""
        return api_version == self.storage_version
