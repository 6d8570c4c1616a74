"""Removes what a schema does not declare, and the nulls that it does not allow. Values are changed in place."""

from contextlib import suppress
from typing import Any

from ...meta.field import Path, invalid
from ...meta.objects import Object
from .. import table
from ..decode import decode, shape
from ..errors import DecodeError
from .structure import IDENTITY, Schema

OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"
_UNDESCRIBED = Schema({"nullable": True})


def read_metadata(value: Any, unknown: list[str], path: str = "metadata") -> Object:
    """As an ObjectMeta holds it. Raises DecodeError."""
    node, found = table.named(OBJECT_META), list[str]()
    meta = shape(node, decode(node, value, found))
    unknown += (f"{path}.{name}" for name in found)
    return meta


class Pruner:
    """One that is `lenient` drops the malformed parts of an embedded resource; others raise DecodeError."""

    def __init__(self, *, lenient: bool = False, drops_nulls: bool = True) -> None:
        self.unknown: list[str] = []
        self._lenient = lenient
        self._drops_nulls = drops_nulls

    def prune_resource(self, obj: Object, schema: Schema) -> None:
        self._prune_fields(obj, schema, "", schema.preserves, spared=IDENTITY)

    def prune(self, value: Any, schema: Schema, path: str, keeps: bool = False) -> None:
        keeps = keeps or schema.preserves
        if type(value) is dict:
            if schema.embedded:
                self._coerce_identity(value, path)
            self._prune_fields(value, schema, f"{path}.", keeps, IDENTITY if schema.embedded else ())
        elif type(value) is list and (schema.items or not keeps):
            for index, item in enumerate(value):
                if type(item) is dict or type(item) is list:
                    self.prune(item, schema.items or _UNDESCRIBED, f"{path}[{index}]", keeps)

    def _prune_fields(self, obj: Object, schema: Schema, prefix: str, keeps: bool, spared: tuple[str, ...]) -> None:
        properties, others = schema.properties, schema.values
        if others is None and "additionalProperties" in schema.source:
            others = _UNDESCRIBED
        for name, value in list(obj.items()):
            if name in spared:
                continue
            child = properties.get(name, others)
            if child is None:
                if not keeps:
                    self.unknown.append(prefix + name)
                    del obj[name]
            elif type(value) is dict or type(value) is list:
                self.prune(value, child, prefix + name)
            elif value is None and self._drops_nulls and not child.nullable and child.default is None:
                del obj[name]

    def _coerce_identity(self, obj: Object, path: str) -> None:
        for name in ("apiVersion", "kind"):
            if type(obj.get(name, "")) is not str:
                self._refuse(invalid(Path(path, name), obj.pop(name), "must be a string"))
        if "metadata" in obj:
            try:
                obj["metadata"] = read_metadata(obj["metadata"], self.unknown, f"{path}.metadata")
            except DecodeError as error:
                self._refuse(invalid(Path(path, "metadata"), obj["metadata"], str(error)))
                obj["metadata"] = _readable_part(obj["metadata"])

    def _refuse(self, fault: object) -> None:
        if not self._lenient:
            raise DecodeError(str(fault))


def _readable_part(metadata: Any) -> Object:
    kept: Object = {}
    for name, value in metadata.items() if type(metadata) is dict else ():
        with suppress(DecodeError):
            kept |= read_metadata({name: value}, [])
    return kept
