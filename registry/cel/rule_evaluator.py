"""Runs the rules of one node on one value, and words what they find."""

from collections.abc import Callable
from typing import Any

from ..gocompat.text import quote
from ..meta.field import OMITTED, FieldError, Path, duplicate, forbidden, invalid, required
from ..meta.objects import Object
from .errors import Cancelled, EvalError, OutOfBudget
from .meter import Meter
from .records import adapt
from .rules import Rule
from .values import NOTHING, Maybe

_NO_FURTHER = "no further validation rules will be run"


class Exhausted(Exception):
    """The rules have cost too much, and no more are run."""

    def __init__(self, error: FieldError) -> None:
        self.error = error


class RuleEvaluator:
    """One serves a whole object, whose rules share a budget."""

    def __init__(self, warnings: list[str] | None, *, shows_values: bool) -> None:
        self._shows_values = shows_values  # or else an error has the type in the value's place
        self.errors: list[FieldError] = []
        self.warnings = warnings
        self._meter = Meter()

    def apply(
        self, rules: list[Rule], schema: Object, value: Any, old: Any, path: Path, unchanged: Callable[[], bool]
    ) -> None:
        kind = schema.get("type", "")
        self._meter.clear()
        for rule in rules:
            if rule.is_transition and old is None and not rule.optional_old:
                continue
            try:
                if self._holds(rule, schema, value, old):
                    continue
            except EvalError as error:
                self.errors.append(invalid(path, kind, _describe(error, rule)))
                continue
            except Cancelled as error:
                why = f"'{error}': {_NO_FURTHER} due to call cost exceeds limit for rule: {rule.title}"
                raise Exhausted(invalid(path, kind, why)) from None
            except OutOfBudget as error:
                raise Exhausted(invalid(path, kind, str(error))) from None
            at = path / rule.field_path if rule.field_path else path
            shown = kind if not self._shows_values else OMITTED if kind in ("object", "array") else value
            fault = _fault(rule, at, shown, self._explain(rule, at, kind))
            if self.warnings is not None and not rule.is_transition and unchanged():
                self.warnings.append(str(fault))
            else:
                self.errors.append(fault)

    def _holds(self, rule: Rule, schema: Object, value: Any, old: Any) -> bool:
        meter, program = self._meter, rule.test.program
        if program is None:
            raise EvalError(f"rule compile error: {rule.test.fault}")
        if "self" not in meter:
            meter["self"] = adapt(value, schema)
        if old is not None and (rule.is_transition or rule.explanation.program) and "oldSelf" not in meter:
            meter["oldSelf"] = adapt(old, schema)
        if not rule.optional_old:
            return program.run(meter) is True
        # Only the rule itself sees an optional: a messageExpression gets the old value as it is, or none.
        variables = dict(meter)
        meter["oldSelf"] = NOTHING if old is None else Maybe(meter["oldSelf"])
        try:
            return program.run(meter) is True
        finally:
            meter.clear()
            meter.update(variables)

    def _explain(self, rule: Rule, path: Path, kind: str) -> str:
        program = rule.explanation.program
        try:
            message = program.message(self._meter) if program else ""
        except Cancelled:
            text = quote(rule.declared["messageExpression"])
            why = f"{_NO_FURTHER} due to call cost exceeds limit for messageExpression: {text}"
            raise Exhausted(invalid(path, kind, why)) from None
        except OutOfBudget:
            why = f"messageExpression evaluation failed due to running out of cost budget, {_NO_FURTHER}"
            raise Exhausted(invalid(path, kind, why)) from None
        return message or (rule.title if rule.declared.get("message") else f"failed rule: {rule.title}")


def _fault(rule: Rule, path: Path, shown: Any, message: str) -> FieldError:
    match rule.declared.get("reason"):
        case "FieldValueForbidden":
            return forbidden(path, message)
        case "FieldValueRequired":
            return required(path, message)
        case "FieldValueDuplicate":
            return duplicate(path, shown)
    return invalid(path, shown, message)


def _describe(error: EvalError, rule: Rule) -> str:
    if str(error).startswith("no such overload"):
        why = "call arguments did not match a supported operator, function or macro signature"
        return f"'{error}': {why} for rule: {rule.title}"
    return f"{error} evaluating rule: {rule.title}"
