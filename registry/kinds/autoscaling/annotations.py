"""The annotations in which older versions carry, as JSON, the fields that they lack."""

from dataclasses import dataclass
from typing import Any

import orjson

from ...gocompat.text import dump_json
from ...meta.objects import Object, annotations_of
from ...schema.decode import decode, shape
from ...schema.errors import DecodeError
from ...schema.go_structs import go_struct
from ...schema.node import Node
from ...schema.table import named

_PREFIX = "autoscaling.alpha.kubernetes.io/"
_NAMES = ("metrics", "current-metrics", "conditions", "behavior", "scale-up-tolerance", "scale-down-tolerance")


@dataclass(frozen=True)
class Carried:
    """An annotation whose JSON has the type of a field in some version."""

    name: str
    owner: str
    field: str
    go_names: bool = False  # printed from a Go struct without JSON tags: capitalised, and with every field

    def read(self, hpa: Object) -> Any:
        """None if the annotation is absent or broken. The real server ignores it then, too."""
        owner = self._owner()
        try:
            value = orjson.loads(annotations_of(hpa)[_PREFIX + self.name])
            return decode(owner, _with_json_names({self.field: value}, owner), []).get(self.field)
        except (KeyError, orjson.JSONDecodeError, DecodeError):
            return None

    def write(self, hpa: Object, value: Any) -> None:
        if value:
            holder, key = {self.field: value}, self.field
            if self.go_names:
                value = go_struct(f"autoscaling.{self.owner}", holder)[key.capitalize()]
            else:
                value = shape(self._owner(), holder)[key]
            hpa["metadata"].setdefault("annotations", {})[_PREFIX + self.name] = dump_json(value).decode()

    def _owner(self) -> Node:
        return named(f"io.k8s.api.autoscaling.{self.owner}")


METRICS = Carried("metrics", "v2beta1.HorizontalPodAutoscalerSpec", "metrics")
CURRENT_METRICS = Carried("current-metrics", "v2beta1.HorizontalPodAutoscalerStatus", "currentMetrics")
CONDITIONS = Carried("conditions", "v2.HorizontalPodAutoscalerStatus", "conditions")
BEHAVIOR = Carried("behavior", "v2.HorizontalPodAutoscalerSpec", "behavior", go_names=True)


def drop_carried_fields(hpa: Object) -> None:
    if annotations := annotations_of(hpa):
        for name in _NAMES:
            annotations.pop(_PREFIX + name, None)


def _with_json_names(value: Any, node: Node) -> Any:
    """Go reads the names of fields in any case."""
    if node.kind == "list" and node.item and isinstance(value, list):
        return [_with_json_names(item, node.item) for item in value]
    if node.kind == "struct" and isinstance(value, dict):
        given = {name.lower(): item for name, item in value.items()}
        return {name: _with_json_names(given.get(name.lower()), field.node) for name, field in node.fields.items()}
    return value
