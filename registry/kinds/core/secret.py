"""Secret."""

import base64
from collections.abc import Iterator
from typing import Any

from ...meta import names
from ...meta.field import Errors, Path, invalid, required, too_long
from ...meta.metadata import METADATA
from ...meta.objects import Object, annotations_of
from ...meta.rules import formatted, immutable, present
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, set_defaults
from ...schema.errors import DecodeError
from ...schema.json_text import parse_json
from .config_map import MAX_DATA_BYTES, validate_frozen

_DATA = Path("data")
_ACCOUNT_NAME = "kubernetes.io/service-account.name"
_DOCKER_KEYS = {"kubernetes.io/dockercfg": ".dockercfg", "kubernetes.io/dockerconfigjson": ".dockerconfigjson"}
_JSON_KINDS = {list: "array", str: "string", bool: "bool", int: "number", float: "number"}


class SecretStrategy(Strategy):
    selectable = ("type",)
    columns = (NAME, Column("Type"), Column("Data"), AGE)

    def default(self, obj: Object) -> None:
        set_defaults(obj, type="Opaque")
        if texts := obj.pop("stringData", None):
            encoded = {key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}
            obj["data"] = dict(sorted(((obj.get("data") or {}) | encoded).items()))

    def validate(self, obj: Object) -> Errors:
        data = _decoded(obj)
        for key in data:
            yield from formatted(key, _DATA[key], names.config_key)
        if sum(map(len, data.values())) > MAX_DATA_BYTES:
            yield too_long(_DATA, MAX_DATA_BYTES)
        yield from _validate_by_type(obj, data)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from immutable(obj["type"], old["type"], Path("type"))
        yield from validate_frozen(obj, old, "data")
        yield from self.validate_create(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if obj["type"] == "kubernetes.io/tls":
            from .secret_key_pair import key_pair_fault

            data = _decoded(obj)
            if fault := key_pair_fault(data["tls.crt"], data["tls.key"]):
                yield fault

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["type"], len(obj.get("data", ())), age(obj, now)]


def _decoded(obj: Object) -> dict[str, bytes]:
    return {key: base64.b64decode(value or "") for key, value in (obj.get("data") or {}).items()}


def _validate_by_type(obj: Object, data: dict[str, bytes]) -> Errors:
    match obj["type"]:
        case "kubernetes.io/service-account-token":
            yield from present(annotations_of(obj).get(_ACCOUNT_NAME), (METADATA / "annotations")[_ACCOUNT_NAME])
        case "kubernetes.io/basic-auth" if "username" not in data and "password" not in data:
            yield from (required(_DATA["username"]), required(_DATA["password"]))
        case "kubernetes.io/ssh-auth":
            yield from present(data.get("ssh-privatekey"), _DATA["ssh-privatekey"])
        case "kubernetes.io/tls":
            yield from (required(_DATA[key]) for key in ("tls.crt", "tls.key") if key not in data)
        case kind if key := _DOCKER_KEYS.get(kind):
            if key not in data:
                yield required(_DATA[key])
            elif fault := _json_object_fault(data[key]):
                yield invalid(_DATA[key], "<secret contents redacted>", fault)


def _json_object_fault(text: bytes) -> str:
    try:
        found = _JSON_KINDS.get(type(parse_json(text)))
    except DecodeError as error:
        return str(error)
    return f"json: cannot unmarshal {found} into Go value of type map[string]interface {{}}" if found else ""


ENDPOINTS = {"": SecretStrategy}
