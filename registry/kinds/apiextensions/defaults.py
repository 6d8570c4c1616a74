"""A schema's defaults must be values that the schema itself would store."""

from functools import partial
from typing import Any

from ...gocompat.text import aggregate
from ...meta.field import Errors, FieldError, Path, invalid
from ...meta.objects import Object, clone
from ...schema.structural.checking import check_value
from ...schema.structural.extensions import check_embedded, check_identity
from ...schema.structural.pruning import Pruner
from ...schema.structural.structure import EMBEDDED, IDENTITY, INT_OR_STRING, RULES, Schema
from ...versions.features import Features
from .keywords import all_nodes, children, path_to

# The way from an embedded resource to a node in its apiVersion, kind or metadata. None stands for a list.
Steps = tuple[str | int | None, ...]


def validate_defaults(schema: Object, path: Path, features: Features) -> list[FieldError]:
    found: list[FieldError] = []

    def visit(node: Object, path: Path, steps: Steps) -> None:
        is_resource = node is schema or bool(node.get(EMBEDDED))
        steps = () if is_resource else steps
        if "default" in node:
            found.extend(_validate_default(node | {EMBEDDED: is_resource}, path / "default", steps, features))
        for keyword, place, child in children(node):
            if keyword in ("items", "properties"):
                in_identity = place in IDENTITY if is_resource else bool(steps)
                visit(child, path_to(path, keyword, place), (*steps, place) if in_identity else ())

    visit(schema, path, ())
    return found


def _validate_default(node: Object, path: Path, steps: Steps, features: Features) -> Errors:
    # The real server does not hold a default to int-or-string.
    schema, default = Schema(node | {INT_OR_STRING: False}), node["default"]
    if steps:
        found = list(_validate_as_identity(default, path, steps))
    else:
        pruner = Pruner(lenient=True, drops_nulls=False)
        pruner.prune(clone(default), schema, "")
        if any(".metadata." not in name for name in pruner.unknown):
            yield invalid(path, default, "must not have unknown fields")
        found = list(check_embedded(default, schema, path))
    found = found or check_value(default, schema, path, features=features)
    yield from found or _validate_by_rules(node, path, features)


def _validate_as_identity(default: Any, path: Path, steps: Steps) -> Errors:
    value = default
    for step in reversed(steps):
        value = [value] if step is None else {step: value}
    if faults := list(check_identity({"apiVersion": "validation/v1", "kind": "Validation", **value}, Path())):
        yield invalid(path, default, f"must result in valid metadata: {aggregate(map(str, faults))}")


def _validate_by_rules(node: Object, path: Path, features: Features) -> list[FieldError]:
    """As an update that changes nothing, and as a create."""
    if not any(inner.get(RULES) for inner in all_nodes(node)):
        return []
    from ...cel.validator import RuleValidator

    rules, default = RuleValidator(node, root=node[EMBEDDED]), node["default"]
    validate = partial(rules.validate, default, path=path, features=features)
    return validate(default) or validate()
