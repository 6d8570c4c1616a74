"""ConfigMap."""

import base64
from typing import Any

from ...gocompat.text import byte_length
from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, too_long
from ...meta.objects import Object, same
from ...meta.rules import formatted
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy

MAX_DATA_BYTES = 2**20


class ConfigMapStrategy(Strategy):
    columns = (NAME, Column("Data"), AGE)

    def validate(self, obj: Object) -> Errors:
        texts, binaries = obj.get("data") or {}, obj.get("binaryData") or {}
        for key in texts:
            yield from formatted(key, Path("data")[key], names.config_key)
            if key in binaries:
                yield invalid(Path("data")[key], key, "duplicate of key present in binaryData")
        for key in binaries:
            yield from formatted(key, Path("binaryData")[key], names.config_key)
        size = sum(map(byte_length, texts.values())) + sum(
            len(base64.b64decode(value or "")) for value in binaries.values()
        )
        if size > MAX_DATA_BYTES:
            yield too_long(Path(""), MAX_DATA_BYTES)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from validate_frozen(obj, old, "data", "binaryData")
        yield from self.validate_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], len(obj.get("data", ())) + len(obj.get("binaryData", ())), age(obj, now)]


def validate_frozen(obj: Object, old: Object, *content: str) -> Errors:
    """Once `immutable` is set, neither it nor the content may change."""
    if old.get("immutable"):
        for name in ("immutable", *content):
            if not same(obj.get(name), old.get(name)):
                yield forbidden(Path(name), "field is immutable when `immutable` is set")


ENDPOINTS = {"": ConfigMapStrategy}
