"""What is checked about `x-kubernetes-validations` when a CustomResourceDefinition is written."""

import re
from typing import NamedTuple

from ..meta.field import Errors, FieldError, Path, forbidden, internal, invalid, required
from ..meta.objects import Object
from ..meta.rules import one_of
from ..schema.structural.structure import LIST_TYPE, RULES
from ..versions.features import Features
from .field_path import resolve_field_path
from .rules import Expression, Rule, compile_rules
from .schemas import MAX_REQUEST_BYTES, smallest_json, values_of, with_identity

_RULE_LIMIT, _SCHEMA_LIMIT = 10_000_000, 100_000_000
_REASONS = ("FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired")
_LINE_BREAK = re.compile("[\n\r]")
_TOTAL = "estimated rule cost total for entire OpenAPIv3 schema"


def validate_rule_options(node: Object, path: Path) -> Errors:
    """All but the expressions."""
    for index, rule in enumerate(node.get(RULES) or ()):
        at = (path / RULES)[index]
        yield from _validate_message(rule, at)
        if rule.get("messageExpression", "").isspace():
            yield required(at / "messageExpression", "messageExpression must be non-empty if specified")
        yield from one_of(rule.get("reason"), at / "reason", _REASONS)
        if text := rule.get("fieldPath"):
            yield from (invalid(at / "fieldPath", text, fault) for fault in _field_path_faults(text, node))


def _validate_message(rule: Object, path: Path) -> Errors:
    text, message = rule.get("rule", "").strip(), rule.get("message", "")
    if not text:
        yield required(path / "rule", "rule is not specified")
    elif message.isspace():
        yield invalid(path / "message", message, "must be non-empty if specified")
    elif _LINE_BREAK.search(message.strip()):
        yield invalid(path / "message", message, "must not contain line breaks")
    elif _LINE_BREAK.search(text) and not message:
        yield required(path / "message", "message must be specified if rule contains line breaks")


def _field_path_faults(text: str, node: Object) -> list[str]:
    faults = ["must be non-empty if specified"] if text.isspace() else []
    if _LINE_BREAK.search(text):
        faults.append("must not contain line breaks")
    try:
        resolve_field_path(text, node)
    except ValueError:
        faults.append("must be a valid path")
    return faults


def check_rules(schema: Object, path: Path, features: Features, *, old: Object | None = None) -> list[FieldError]:
    """Compile and price the rules of a whole schema that is otherwise valid."""
    check = _Check(features)
    if schema != old:
        check.visit(schema, _Place(path, 1, None), is_root=True)
        check.add_total(path)
    return check.errors


class _Place(NamedTuple):
    path: Path
    occurrences: int | None  # the most in one object, if the schema says
    uncorrelatable: Path | None  # the outermost list around it whose old and new items cannot be paired

    def inside(self, name: str, limit: int | None, uncorrelatable: Path | None = None) -> "_Place":
        count = None if self.occurrences is None or limit is None else self.occurrences * max(limit, 0)
        return _Place(self.path / name, count, self.uncorrelatable or uncorrelatable)


class _Check:
    def __init__(self, features: Features) -> None:
        self._features = features
        self.errors: list[FieldError] = []
        self._costs: list[tuple[int, Path]] = []

    def visit(self, node: Object, place: _Place, *, is_root: bool = False) -> None:
        if (values := values_of(node)) is not None:
            self.visit(values, place.inside("additionalProperties", node.get("maxProperties")))
        for name, child in (node.get("properties") or {}).items():
            self.visit(child, _Place((place.path / "properties")[name], place.occurrences, place.uncorrelatable))
        if isinstance(items := node.get("items"), dict):
            is_keyed = node.get(LIST_TYPE) == "map"
            self.visit(items, place.inside("items", node.get("maxItems"), None if is_keyed else place.path))
        if node.get(RULES):
            self._check_node(with_identity(node) if is_root else node, place)

    def _check_node(self, node: Object, place: _Place) -> None:
        rules, path = compile_rules(node, self._features), place.path / RULES
        if rules is None:
            why = "failed to construct type information for x-kubernetes-validations rules"
            why = f"internal error: {why}: unable to convert structural schema to CEL declarations"
            self.errors.append(internal(path, why))
            return
        count = MAX_REQUEST_BYTES // (smallest_json(node) + 1) if place.occurrences is None else place.occurrences
        for index, rule in enumerate(rules):
            self._check_expression(rule, rule.test, path[index], "rule", count)
            self._check_expression(rule, rule.explanation, path[index], "messageExpression", 1)
            if rule.is_transition and place.uncorrelatable:
                why = (
                    f"oldSelf cannot be used on the uncorrelatable portion of the schema within {place.uncorrelatable}"
                )
                self.errors.append(invalid(path[index] / "rule", rule.declared["rule"], why))
            elif not rule.is_transition and (optional := rule.declared.get("optionalOldSelf")) is not None:
                why = "may not be set if oldSelf is not used in rule"
                self.errors.append(invalid(path[index] / "optionalOldSelf", optional, why))

    def _check_expression(self, rule: Rule, expression: Expression, path: Path, name: str, count: int) -> None:
        cost = expression.cost * count
        self._costs.append((cost, path / name))
        if cost > _RULE_LIMIT:
            self.errors.append(forbidden(path / name, _too_costly(f"estimated {name} cost", cost, _RULE_LIMIT)))
        if expression.fault:
            self.errors.append(invalid(path / name, _as_go_prints(rule.declared), expression.fault))

    def add_total(self, path: Path) -> None:
        total = sum(cost for cost, _ in self._costs)
        if total > _SCHEMA_LIMIT:
            dearest = sorted(self._costs, key=lambda entry: -entry[0])[:4]
            why = "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema"
            self.errors += (forbidden(at, why) for cost, at in dearest if cost >= _SCHEMA_LIMIT // 100)
            self.errors.append(forbidden(path, _too_costly(f"{RULES} {_TOTAL}", total, _SCHEMA_LIMIT)))


def _as_go_prints(rule: Object) -> Object:
    texts = {"Rule": "rule", "Message": "message", "MessageExpression": "messageExpression"}
    return {name: rule.get(key, "") for name, key in texts.items()} | {
        "Reason": rule.get("reason"),
        "FieldPath": rule.get("fieldPath", ""),
        "OptionalOldSelf": rule.get("optionalOldSelf"),
    }


def _too_costly(subject: str, cost: int, limit: int) -> str:
    factor = "more than 100" if cost > 100 * limit else f"{cost / limit:.{6 if cost < 1.5 * limit else 1}f}"
    return (
        f"{subject} exceeds budget by factor of {factor}x (try simplifying the rule, or adding maxItems, "
        "maxProperties, and maxLength where arrays, maps, and strings are declared)"
    )
