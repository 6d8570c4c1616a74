"""Where an object and its fields stand in a file. A document is parsed for that only when somebody asks."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import yaml

from ..registry.meta.objects import Object
from .field_paths import Steps, steps_of

STANDARD_INPUT = "standard input"
_HELM_SOURCE = re.compile(r"^# Source: (.+?)\r?$", re.MULTILINE)


class Place(NamedTuple):
    file: str
    line: int | None = None
    source: str = ""  # the chart's template that it came from, or the kustomization that built it


@dataclass
class Document:
    file: str
    first_line: int
    text: str

    @cached_property
    def root(self) -> yaml.Node | None:
        try:
            node: yaml.Node | None = next(yaml.compose_all(self.text, yaml.CBaseLoader), None)
        except (yaml.YAMLError, ValueError):  # JSON that is no YAML
            return None
        return node

    @property
    def helm_source(self) -> str:
        return found[1] if (found := _HELM_SOURCE.search(self.text, 0, 1000)) else ""


@dataclass(eq=False)
class Manifest:
    obj: Object
    document: Document
    position: Steps = ()  # in a List
    built_by: str = ""  # a kustomization, which may have changed the object since it was read

    def place_of(self, path: str = "") -> Place:
        """That of the field or, if the text lacks it, of the nearest one above it."""
        node = self.document.root
        for index in self.position:
            node = node and (_child(node, index, None) or (node, node))[1]
        line, value = node.start_mark.line if node else 0, self.obj
        for step in steps_of(path, self.obj):
            value = value[step]  # type: ignore[index]
            if not (found := node and _child(node, step, value if self.built_by else None)):
                break
            line, node = found[0].start_mark.line, found[1]
        return Place(self.document.file, self.document.first_line + line, self.built_by or self.document.helm_source)


def _child(node: yaml.Node, step: str | int, built: Any) -> tuple[yaml.Node, yaml.Node] | None:
    """The node that begins the entry, and that of its value. A patch may have moved an item, so its name counts."""
    if isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in reversed(node.value) if key.value == step), None)
    if not isinstance(node, yaml.SequenceNode) or not isinstance(step, int):
        return None
    items = node.value[step : step + 1]
    if isinstance(built, dict) and "name" in built:
        items = [item for item in node.value if (name := _child(item, "name", None)) and name[1].value == built["name"]]
    return (items[0], items[0]) if items else None
