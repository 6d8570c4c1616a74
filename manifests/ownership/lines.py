"""An object as lines of YAML, each with the managers that own it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson
import yaml

from ...registry.fieldmanager.entries import Owner, Owners, entries_of, read_sent, without_entries
from ...registry.fieldmanager.fieldset import LEAF, Tree, is_member
from ...registry.fieldmanager.steps import value_step
from ...registry.meta.objects import Object
from ...registry.schema.decode import decode
from ...registry.schema.errors import DecodeError
from ...registry.schema.node import Node
from ...registry.schema.table import kind_node, named
from ...registry.schema.yaml_text import dump_yaml
from ..errors import ManifestError

_OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"

_Claims = dict[Owner, Tree]  # what each manager has at one place in the object


class Line(NamedTuple):
    text: str
    owners: tuple[Owner, ...]


def owners_of(obj: Object) -> Owners:
    """Raises ManifestError."""
    try:
        metadata = decode(named(_OBJECT_META), obj.get("metadata") or {}, [])
        return read_sent(entries_of({"metadata": metadata}))
    except (DecodeError, ValueError) as error:
        raise ManifestError(f"the object's metadata cannot be read: {error}") from error


def owned_lines(obj: Object, owners: Owners) -> list[Line]:
    shown = without_entries(obj)
    text = dump_yaml(shown)
    claims = {owner: owned_set.fields for owner, owned_set in owners.items() if owned_set.fields}
    node = kind_node(str(obj.get("apiVersion")), str(obj.get("kind")))
    starts = dict(_starts(yaml.compose(text, Loader=yaml.CBaseLoader), shown, claims, node))
    lines = []
    current: tuple[Owner, ...] = ()
    for number, line in enumerate(text.splitlines()):
        current = starts.get(number, current)  # a value can go on for several lines
        lines.append(Line(line, current))
    return lines


def _starts(place: Any, value: Any, claims: _Claims, node: Node | None) -> Iterator[tuple[int, tuple[Owner, ...]]]:
    """The line on which each part of a value starts, and its owners. Parts come after the value that holds them."""
    whole = _owned_whole(claims, node)
    for start, child_place, child, steps, child_node in _parts(place, value, claims, node):
        below = {owner: tree[step] for owner, tree in claims.items() for step in steps if step in tree}
        below |= dict.fromkeys(whole, LEAF)
        yield start.start_mark.line, tuple(owner for owner, tree in below.items() if is_member(tree))
        yield from _starts(child_place, child, below, None if whole else child_node)


def _owned_whole(claims: _Claims, node: Node | None) -> list[Owner]:
    """Those who own all that is inside a value. Without a schema, one whose parts nobody names is taken as atomic."""
    atomic = node.atomic if node and node.kind != "any" else not any(claims.values())
    return [owner for owner, tree in claims.items() if not tree] if atomic else []


def _parts(
    place: Any, value: Any, claims: _Claims, node: Node | None
) -> Iterator[tuple[Any, Any, Any, list[str], Node | None]]:
    if isinstance(value, dict):
        for key, child_place in place.value:
            field = node.fields.get(key.value) if node else None
            yield key, child_place, value[key.value], ["f:" + key.value], field.node if field else node and node.item
    elif isinstance(value, list):
        keys = {step: orjson.loads(step[2:]) for tree in claims.values() for step in tree if step.startswith("k:")}
        for index, (child_place, item) in enumerate(zip(place.value, value, strict=True)):
            steps = [value_step(item), f"i:{index}", *_key_steps(keys, item)]
            yield child_place, child_place, item, steps, node and node.item


def _key_steps(keys: dict[str, Object], item: Any) -> list[str]:
    """A key can name a field that the item leaves to its default."""
    if not isinstance(item, dict):
        return []
    return [
        step
        for step, key in keys.items()
        if not item.keys().isdisjoint(key) and all(item.get(name, value) == value for name, value in key.items())
    ]
