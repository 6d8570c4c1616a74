"""One version of a custom kind: free-form JSON with an ObjectMeta, pruned and defaulted by its schema."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import orjson

from ..meta.objects import Object
from ..schema import decode, table
from ..schema.plans import Keys
from ..schema.scalars import go_number
from ..schema.scheme import Codec
from ..schema.structural.defaulting import fill_defaults
from ..schema.structural.pruning import OBJECT_META, Pruner, read_metadata
from .compiled_schema import compile_schema

_LONG_NUMBER = re.compile(rb"[:,\[]-?[0-9]{19}")
_WHOLE_FLOAT = re.compile(rb"\.0[,}\]]|e\+?1[678][,}\]]")


class CustomCodec(Codec):
    typed = False

    def __init__(self, api_version: str, kind: str, version: Object) -> None:
        """`version` is an entry of the definition's spec.versions."""
        self.schema = compile_schema(version["schema"]["openAPIV3Schema"])
        self._selectable = version.get("selectableFields")
        super().__init__(api_version, kind, self.schema.node, self._default)

    @property
    def openapi_schema(self) -> Object:
        selectable = [{"fieldPath": field["jsonPath"][1:]} for field in self._selectable or ()]
        return self.schema.root.source | ({"x-kubernetes-selectable-fields": selectable} if selectable else {})

    @cached_property
    def blank(self) -> Object:
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": {}}

    def _default(self, obj: Object) -> None:
        if self.schema.has_defaults:
            fill_defaults(obj, self.schema.root)

    def decode(self, value: Object, unknown: list[str], untouched: Keys = ()) -> Object:
        obj, pruner = self._copy(value, unknown), Pruner()
        pruner.prune_resource(obj, self.schema.root)
        unknown += sorted(pruner.unknown)
        return obj

    def decode_merged(self, value: Object) -> Object:
        """An apply is validated as it was merged, nulls and all, and is pruned only when it is stored."""
        return self._copy(value, [])

    def _copy(self, value: Object, unknown: list[str]) -> Object:
        metadata = read_metadata(value.get("metadata"), unknown)
        text = orjson.dumps(value | self.blank, option=orjson.OPT_SORT_KEYS)
        obj: Object = _as_go_reads(orjson.loads(text)) if _LONG_NUMBER.search(text) else orjson.loads(text)
        obj["metadata"] = metadata
        return obj

    def shape(self, obj: Object, untouched: Keys = ()) -> Object:
        """Go writes a map's keys in order."""
        metadata = decode.shape(table.named(OBJECT_META), obj.get("metadata") or {})
        stamped = self.blank | obj | {"apiVersion": self.api_version, "metadata": metadata}
        shaped: Object = orjson.loads(orjson.dumps(stamped, option=orjson.OPT_SORT_KEYS))
        return shaped

    def prune(self, obj: Object) -> None:
        """In place, as on the way to and from storage."""
        Pruner(lenient=True).prune_resource(obj, self.schema.root)
        if _WHOLE_FLOAT.search(orjson.dumps(obj)):
            obj |= _as_go_writes(obj)


def _as_go_reads(value: Any) -> Any:
    """An integer that does not fit 64 bits becomes a float."""
    return _map_numbers(value, lambda number: number if -(2**63) <= number < 2**63 else float(number))


def _as_go_writes(value: Any) -> Any:
    return _map_numbers(value, go_number)


def _map_numbers(value: Any, change: Callable[[float], float]) -> Any:
    if type(value) is dict:
        return {key: _map_numbers(member, change) for key, member in value.items()}
    if type(value) is list:
        return [_map_numbers(item, change) for item in value]
    return change(value) if type(value) in (int, float) else value
