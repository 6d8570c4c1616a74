"""YAML or JSON inside a string, such as a file in a ConfigMap, which a replacement edits and kustomize prints anew."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ...registry.gocompat.text import dump_json
from ..documents import documents_in
from ..errors import ManifestError
from .comments.owners import Comments
from .comments.printing import with_comments
from .field_paths import UNSET, Braced
from .fieldspec import Slot
from .folder import PATCHES
from .scalars import Folded, Spelled, is_scalar, resolve, text_of, to_json, type_of

_TAGS = {bool: "bool", int: "int", float: "float", type(None): "null"}


# The parsed tree keeps the parser's events, which have the quotes, brackets, anchors and tags.
@dataclass(frozen=True)
class _Scalar(Spelled):
    event: Any


class _Map(dict[str, Any]):
    start: Any
    end: Any
    key_events: dict[str, Any]


class _List(list[Any]):
    start: Any
    end: Any


class Embedded:
    def __init__(self, text: str) -> None:
        if is_scalar(_value_of(text)):
            raise ManifestError("the path goes on inside text that holds no map or list")
        self._source, self._events = text, _first_document(text)
        events = iter(self._events)
        self.root = Slot([_tree(next(events), events)], 0)

    def write(self, slot: Slot, value: Any) -> None:
        """A scalar keeps its quotes and its type, even if the new text does not fit that."""
        old = slot.get()
        if not isinstance(old, _Scalar) or not isinstance(old.event, yaml.ScalarEvent):
            slot.set(_new_scalar(text_of(value)) if old is UNSET and is_scalar(value) else value)
            return
        event = old.event
        event.value = text_of(value)
        if not event.tag and not event.style and type_of(old) is not type_of(resolve(event.value)):
            if tag := _TAGS.get(type_of(old)):
                event.tag = f"tag:yaml.org,2002:{tag}"
            else:
                event.style = '"'

    def text(self) -> str:
        events = list(_flatten(self.root.get()))
        document = [yaml.DocumentStartEvent(), *map(_printable, events), yaml.DocumentEndEvent()]
        stream = [yaml.StreamStartEvent(), *document, yaml.StreamEndEvent()]
        try:
            printed = yaml.emit(stream, Dumper=yaml.CBaseDumper, allow_unicode=True, width=-1).removesuffix("...\n")
        except yaml.YAMLError as error:
            raise ManifestError(f"cannot print the edited text: {error}") from error
        if self._source.lstrip().startswith(("{", "[")):
            return self._as_json(to_json(_value_of(printed)))
        places = dict(zip(events, _first_document(printed), strict=True))
        return with_comments(printed, Comments(self._source, self._events), places).strip()

    def _as_json(self, value: Any) -> str:
        compact = dump_json(value, sort_keys=True).decode()
        if "\n" not in self._source or "  " not in self._source:
            return compact
        indented = json.dumps(json.loads(compact), indent=2, ensure_ascii=False)
        return indented.translate({ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&\u2028\u2029"})


def _value_of(text: str) -> Any:
    return next((document for _, document in documents_in(text, PATCHES)), None)


def _first_document(text: str) -> list[Any]:
    events = []
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.DocumentEndEvent):
            break
        events.append(event)
    return events[2:]


def _tree(event: Any, rest: Iterator[Any]) -> Any:
    if isinstance(event, yaml.AliasEvent):
        return _Scalar(event.anchor, f"*{event.anchor}", event)
    if isinstance(event, yaml.ScalarEvent):
        return _Scalar(event.value if event.style else to_json(resolve(event.value)), event.value, event)
    children = []
    while not isinstance(following := next(rest), yaml.CollectionEndEvent):
        children.append(_tree(following, rest))
    tree: _Map | _List = _List(children)
    if isinstance(event, yaml.MappingStartEvent):
        tree = _Map(zip(map(text_of, children[::2]), children[1::2], strict=True))
        tree.key_events = {text_of(key): key.event for key in children[::2]}
    tree.start, tree.end = event, following
    return tree


def _new_scalar(text: str, style: str = "") -> _Scalar:
    return _Scalar(text, text, yaml.ScalarEvent(None, None, (True, True), text, style=style))


def _flatten(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict):
        yield getattr(tree, "start", yaml.MappingStartEvent(None, None, True, flow_style=isinstance(tree, Braced)))
        for key, child in tree.items():
            yield getattr(tree, "key_events", {}).get(key) or _new_scalar(key).event
            yield from _flatten(child)
        yield getattr(tree, "end", yaml.MappingEndEvent())
    elif isinstance(tree, list):
        yield getattr(tree, "start", yaml.SequenceStartEvent(None, None, True))
        for child in tree:
            yield from _flatten(child)
        yield getattr(tree, "end", yaml.SequenceEndEvent())
    elif isinstance(tree, _Scalar):
        yield tree.event
    else:
        yield _new_scalar(text_of(tree), '"' if isinstance(tree, str) and resolve(tree) != tree else "").event


def _printable(event: Any) -> Any:
    if not isinstance(event, yaml.ScalarEvent):
        return event
    style = event.style or ("|" if "\n" in event.value else None)
    text = Folded(event.value).printed() if style == ">" else event.value
    return yaml.ScalarEvent(event.anchor, event.tag, (not event.tag,) * 2, text, style=style)
