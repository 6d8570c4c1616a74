"""Validates a value against what Kubernetes adds to OpenAPI: embedded resources, and lists that are sets or maps."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...gocompat.text import dump_json
from ...meta import names
from ...meta.field import Errors, Path, duplicate, invalid, required
from ...meta.metadata import validate_metadata
from ...meta.objects import Object
from ..errors import DecodeError
from .pruning import read_metadata
from .structure import Schema


def _containers(value: Any, schema: Schema, path: Path) -> Iterator[tuple[Any, Schema, Path]]:
    """The value, and every object and list in it that the schema describes."""
    yield value, schema, path
    if type(value) is dict:
        for name, member in value.items():
            if type(member) in (dict, list) and (child := schema.field(name)):
                yield from _containers(member, child, path / name if name in schema.properties else path[name])
    elif type(value) is list and schema.items:
        for index, item in enumerate(value):
            if type(item) in (dict, list):
                yield from _containers(item, schema.items, path[index])


def check_embedded(value: Any, schema: Schema, path: Path) -> Errors:
    for part, its_schema, its_path in _containers(value, schema, path):
        if its_schema.embedded and type(part) is dict:
            yield from check_identity(part, its_path)


def check_identity(obj: Object, path: Path) -> Errors:
    for name in ("apiVersion", "kind"):
        value = obj.get(name)
        if name not in obj:
            yield required(path / name)
        elif type(value) is not str:
            yield invalid(path / name, value, "must be a string")
        elif not value:
            yield invalid(path / name, value, "must not be empty")
        elif name == "kind":
            yield from check_kind(value, path / name)
        elif value.count("/") > 1:
            yield invalid(path / name, value, f"unexpected GroupVersion string: {value}")
    try:
        meta = {"name": "unnamed"} | read_metadata(obj.get("metadata"), [])
    except DecodeError as error:
        yield invalid(path / "metadata", obj["metadata"], str(error))
    else:
        yield from validate_metadata(meta, names.path_segment, namespaced="namespace" in meta, path=path / "metadata")


def check_kind(kind: str, path: Path) -> Errors:
    if faults := names.dns_1035_label(kind.lower()):
        yield invalid(path, kind, "may have mixed case, but should otherwise match: " + ",".join(faults))


def check_lists(value: Any, schema: Schema, path: Path) -> Errors:
    for part, its_schema, its_path in _containers(value, schema, path):
        if type(part) is not list:
            continue
        if its_schema.list_type == "set":
            yield from _repeats(part, its_path)
        elif its_schema.list_type == "map":
            yield from _check_keys(part, its_schema, its_path)


def _check_keys(items: list[Any], schema: Schema, path: Path) -> Errors:
    for index, item in enumerate(items):
        if item is not None and type(item) is not dict:
            yield invalid(path[index], item, "must be an object for an array of list-type map")
            return
    yield from _repeats([dict(sorted(schema.key_of(item).items())) for item in items], path)


def _repeats(values: list[Any], path: Path) -> Errors:
    """Each value is reported once, where it first repeats."""
    seen: Counter[bytes] = Counter()
    for index, value in enumerate(values):
        seen[text := dump_json(value, sort_keys=True)] += 1
        if seen[text] == 2:
            yield duplicate(path[index], value)
