"""What keeps pods off a node: its taints, and the two annotations that came before them."""

from typing import Any

from ...meta import names
from ...meta.field import Errors, Path, duplicate, invalid, required
from ...meta.metadata import METADATA
from ...meta.objects import Object, annotations_of, dig
from ...meta.rules import formatted, present_and_one_of
from ...schema.decode import decode
from ...schema.diagnose import type_error
from ...schema.errors import DecodeError
from ...schema.go_structs import go_struct
from ...schema.json_text import parse_json
from ...schema.table import named
from ..podspec.tolerations import TAINT_EFFECTS

_ANNOTATIONS = METADATA / "annotations"
_TAINTS, _AVOID = "scheduler.alpha.kubernetes.io/taints", "scheduler.alpha.kubernetes.io/preferAvoidPods"


def validate_taints(taints: list[Object] | None, path: Path) -> Errors:
    seen = set()
    for index, taint in enumerate(taints or ()):
        yield from formatted(taint["key"], path[index] / "key", names.qualified_name)
        if faults := names.label_value(taint.get("value", "")):
            yield invalid(path[index] / "value", taint["value"], ";".join(faults))
        yield from present_and_one_of(taint["effect"], path[index] / "effect", TAINT_EFFECTS)
        if (pair := (taint["key"], taint["effect"])) in seen:
            why = "taints must be unique by key and effect pair"
            yield duplicate(path[index], go_struct("core.v1.Taint", taint), why)
        seen.add(pair)


def validate_node_annotations(node: Object) -> Errors:
    annotations = annotations_of(node)
    if text := annotations.get(_TAINTS):
        try:
            spec = decode(named("io.k8s.api.core.v1.NodeSpec"), {"taints": _parse(text, list, "[]core.Taint")}, [])
        except DecodeError as error:
            yield invalid(_ANNOTATIONS, _TAINTS, str(error))
        else:
            yield from validate_taints(spec.get("taints"), _ANNOTATIONS / _TAINTS)
    if text := annotations.get(_AVOID):
        try:
            yield from _validate_avoided(dig(_parse(text, dict, "v1.AvoidPods"), "preferAvoidPods"))
        except DecodeError as error:
            yield invalid(_ANNOTATIONS / "AvoidPods", _AVOID, str(error))


def _validate_avoided(entries: Any) -> Errors:
    _expect(entries, list, "[]v1.PreferAvoidPodsEntry", "AvoidPods.preferAvoidPods")
    for index, entry in enumerate(entries or ()):
        path, owner = (_ANNOTATIONS / _AVOID)[index] / "PodSignature", dig(entry, "podSignature", "podController")
        if owner is None:
            yield required(path)
        elif dig(owner, "controller") is not True:
            yield invalid(path / "PodController" / "Controller", False, "must point to a controller")


def _parse(text: str, kind: type, go_type: str) -> Any:
    value = parse_json(text.encode())
    _expect(value, kind, go_type)
    return value


def _expect(value: Any, kind: type, go_type: str, field: str = "") -> None:
    if value is not None and not isinstance(value, kind):
        raise DecodeError(type_error(value, go_type, field))
