"""Runs a schema's `x-kubernetes-validations` on an object."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ..custom.schema.correlation import Pair
from ..custom.schema.structure import Schema
from ..meta.field import FieldError, Path, duplicate, forbidden, invalid, required
from ..meta.gotext import quote
from ..meta.objects import Object, dig
from .errors import Cancelled, EvalError, OutOfBudget
from .meter import Meter
from .records import adapt
from .schemas import RULES, values_of, with_identity
from .values import NOTHING, Maybe

if TYPE_CHECKING:
    from .rules import Rule

_ROOT = Path()
_NO_FURTHER = "no further validation rules will be run"


class RuleValidator:
    """It has a validator for each part of the schema that holds rules, and is false if there are none at all."""

    def __init__(self, schema: Object, *, root: bool = True) -> None:
        self.schema = with_identity(schema) if root else schema
        children = ((name, _below(child)) for name, child in (schema.get("properties") or {}).items())
        self.properties = {name: child for name, child in children if child}
        self.values = _below(values_of(schema))
        self.items = _below(schema.get("items"))

    def __bool__(self) -> bool:
        return bool(self.schema.get(RULES) or self.properties or self.values or self.items)

    @cached_property
    def rules(self) -> "list[Rule]":
        if not self.schema.get(RULES):
            return []
        from .rules import compile_rules

        return compile_rules(self.schema) or []

    @cached_property
    def _structure(self) -> Schema:
        return Schema(self.schema)

    def is_unchanged(self, value: Any, old: Any) -> bool:
        return Pair(value, old, self._structure).unchanged()

    def validate(
        self, value: Any, old: Any = None, *, path: Path = _ROOT, warnings: list[str] | None = None
    ) -> list[FieldError]:
        """With `warnings`, a broken rule on a value that has not changed is only warned about."""
        run = _Run(warnings)
        try:
            run.visit(self, value, old, path, _changed)
        except _Stop as stop:
            run.errors.append(stop.error)
        return run.errors


def _below(schema: Any) -> RuleValidator | None:
    return RuleValidator(schema, root=False) or None if isinstance(schema, dict) else None


def _key(item: Any, keys: Any) -> str:
    return repr([dig(item, key) for key in keys])


def _once(ask: Callable[[], bool]) -> Callable[[], bool]:
    """Far cheaper to set up than `functools.cache`, and most are never called."""
    answers: list[bool] = []

    def remembered() -> bool:
        if not answers:
            answers.append(ask())
        return answers[0]

    return remembered


def _changed() -> bool:
    return False


class _Stop(Exception):
    def __init__(self, error: FieldError) -> None:
        self.error = error


class _Run:
    def __init__(self, warnings: list[str] | None) -> None:
        self.errors: list[FieldError] = []
        self._warnings = warnings
        self._meter = Meter()

    def visit(self, node: RuleValidator, value: Any, old: Any, path: Path, unchanged: Callable[[], bool]) -> None:
        """A value that has no old partner counts as unchanged if the nearest one around it that has is."""
        if value is None:
            return
        if old is not None and self._warnings is not None:
            unchanged = _once(partial(node.is_unchanged, value, old))
        if node.rules:
            self._apply(node, value, old, path, unchanged)
        if isinstance(value, dict):
            before = old if isinstance(old, dict) else {}
            if node.values:
                for key, member in value.items():
                    self.visit(node.values, member, before.get(key), path[key], unchanged)
            for name, child in node.properties.items():
                if name in value:
                    self.visit(child, value[name], before.get(name), path / name, unchanged)
        elif node.items and isinstance(value, list):
            keys = node.schema.get("x-kubernetes-list-map-keys")
            partners = {_key(item, keys): item for item in reversed(old)} if keys and isinstance(old, list) else None
            for index, item in enumerate(value):
                self.visit(
                    node.items, item, partners.get(_key(item, keys)) if partners else None, path[index], unchanged
                )

    def _apply(self, node: RuleValidator, value: Any, old: Any, path: Path, unchanged: Callable[[], bool]) -> None:
        meter, kind = self._meter, node.schema.get("type", "")
        meter.clear()
        for rule in node.rules:
            if rule.test.program is None:
                self.errors.append(invalid(path, kind, f"rule compile error: {rule.test.fault}"))
            elif old is not None or rule.optional_old or not rule.is_transition:
                try:
                    self._bind(rule, node.schema, value, old)
                    holds = rule.test.program.run(meter)
                except EvalError as error:
                    self.errors.append(invalid(path, kind, _describe(error, rule)))
                except Cancelled as error:
                    why = f"'{error}': {_NO_FURTHER} due to call cost exceeds limit for rule: {rule.title}"
                    raise _Stop(invalid(path, kind, why)) from None
                except OutOfBudget as error:
                    raise _Stop(invalid(path, kind, str(error))) from None
                else:
                    if holds is not True:
                        self._report(rule, path / rule.field_path if rule.field_path else path, kind, unchanged)

    def _bind(self, rule: "Rule", schema: Object, value: Any, old: Any) -> None:
        meter = self._meter
        if "self" not in meter:
            meter["self"] = adapt(value, schema)
        if rule.optional_old:
            meter["oldSelf"] = NOTHING if old is None else Maybe(adapt(old, schema))
        elif old is not None and (rule.is_transition or rule.explanation.program):
            meter["oldSelf"] = adapt(old, schema)

    def _report(self, rule: "Rule", path: Path, kind: str, unchanged: Callable[[], bool]) -> None:
        message = self._explain(rule, path, kind)
        match rule.declared.get("reason"):
            case "FieldValueForbidden":
                error = forbidden(path, message)
            case "FieldValueRequired":
                error = required(path, message)
            case "FieldValueDuplicate":
                error = duplicate(path, kind)
            case _:
                error = invalid(path, kind, message)
        if self._warnings is not None and not rule.is_transition and unchanged():
            self._warnings.append(str(error))
        else:
            self.errors.append(error)

    def _explain(self, rule: "Rule", path: Path, kind: str) -> str:
        program = rule.explanation.program
        try:
            message = program.message(self._meter) if program else ""
        except Cancelled:
            text = quote(rule.declared["messageExpression"])
            why = f"{_NO_FURTHER} due to call cost exceeds limit for messageExpression: {text}"
            raise _Stop(invalid(path, kind, why)) from None
        except OutOfBudget:
            why = f"messageExpression evaluation failed due to running out of cost budget, {_NO_FURTHER}"
            raise _Stop(invalid(path, kind, why)) from None
        return message or (rule.title if rule.declared.get("message") else f"failed rule: {rule.title}")


def _describe(error: EvalError, rule: "Rule") -> str:
    if str(error).startswith("no such overload"):
        why = "call arguments did not match a supported operator, function or macro signature"
        return f"'{error}': {why} for rule: {rule.title}"
    return f"{error} evaluating rule: {rule.title}"
