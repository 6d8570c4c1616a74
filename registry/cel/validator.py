"""Takes a schema's `x-kubernetes-validations` to the values that they are about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..meta.field import FieldError, Path
from ..meta.objects import Object, dig
from ..schema.structural.correlation import Pair
from ..schema.structural.structure import LIST_KEYS, RULES, Schema
from ..versions.features import Features
from .rule_evaluator import Exhausted, RuleEvaluator
from .rules import Rule, compile_rules
from .schemas import values_of, with_identity

_ROOT = Path()


@dataclass(slots=True)
class _Change:
    """A value and the one that it replaces. Few are ever compared, since that matters only for a broken rule."""

    value: Any = None
    old: Any = None
    schema: Object | None = None  # None if there is no old value
    _is_none: bool | None = None

    def is_none(self) -> bool:
        if self._is_none is None:
            self._is_none = self.schema is not None and Pair(self.value, self.old, Schema(self.schema)).unchanged()
        return self._is_none


class RuleValidator:
    """It has a validator for each part of the schema that holds rules, and is false if there are none at all."""

    def __init__(self, schema: Object, *, root: bool = True) -> None:
        self._schema = with_identity(schema) if root else schema
        children = ((name, _below(child)) for name, child in (schema.get("properties") or {}).items())
        self._properties = {name: child for name, child in children if child}
        self._values = _below(values_of(schema))
        self._items = _below(schema.get("items"))

    def __bool__(self) -> bool:
        return bool(self._schema.get(RULES) or self._properties or self._values or self._items)

    def validate(
        self, value: Any, old: Any = None, *, features: Features, path: Path = _ROOT, warnings: list[str] | None = None
    ) -> list[FieldError]:
        """With `warnings`, a broken rule on a value that has not changed is only warned about."""
        evaluator = RuleEvaluator(warnings, shows_values=features.since("1.35"))
        try:
            self._visit(evaluator, value, old, path, _Change())
        except Exhausted as end:
            evaluator.errors.append(end.error)
        return evaluator.errors

    @cached_property
    def _rules(self) -> list[Rule]:
        return (compile_rules(self._schema) or []) if self._schema.get(RULES) else []

    def _visit(self, evaluator: RuleEvaluator, value: Any, old: Any, path: Path, change: _Change) -> None:
        """A value that has no old partner counts as unchanged if the nearest one around it that has one is."""
        if value is None:
            return
        if old is not None:
            change = _Change(value, old, self._schema)
        if self._rules:
            evaluator.apply(self._rules, self._schema, value, old, path, change.is_none)
        if isinstance(value, dict):
            before = old if isinstance(old, dict) else {}
            if self._values is not None:
                for key, member in value.items():
                    self._values._visit(evaluator, member, before.get(key), path[key], change)
            for name, child in self._properties.items():
                if name in value:
                    child._visit(evaluator, value[name], before.get(name), path / name, change)
        elif self._items is not None and isinstance(value, list):
            keys = self._schema.get(LIST_KEYS) or ()
            partners = {_key(item, keys): item for item in reversed(old)} if keys and isinstance(old, list) else {}
            for index, item in enumerate(value):
                self._items._visit(
                    evaluator, item, partners.get(_key(item, keys)) if partners else None, path[index], change
                )


def _below(schema: Any) -> RuleValidator | None:
    return (RuleValidator(schema, root=False) or None) if isinstance(schema, dict) else None


def _key(item: Any, keys: Any) -> str:
    return repr([dig(item, key) for key in keys])
