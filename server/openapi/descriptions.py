"""The prose of the built-in types, which comes with the optional extra `explain`."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import orjson

from ...registry.meta.objects import Object, dig

_FILE = "kubernetes-json-schema/v1.34.0-local/_definitions.json"


@cache
def _definitions() -> Object:
    """The package is only located: importing it would load much that is not needed."""
    package = find_spec("kubernetes_validate")
    if not package or not package.origin or not (path := Path(package.origin).parent / _FILE).exists():
        return {}
    definitions: Object = orjson.loads(path.read_bytes())["$defs"]
    return definitions


def described(type_name: str, field: str = "") -> Object:
    """`{"description": ...}` for a type or one of its fields, or nothing."""
    text = dig(_definitions(), type_name, *(("properties", field) if field else ()), "description")
    return {"description": text} if text else {}
