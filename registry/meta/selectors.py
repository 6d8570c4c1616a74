"""Label and field selectors: what they match, and how they print."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..gocompat.text import aggregate, quote
from . import names
from .field import Errors, Path, invalid
from .objects import Object

_OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "exists", "DoesNotExist": "!"}
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}").fullmatch


class SelectorError(ValueError):
    """A selector that cannot be used. Its text is the real server's."""


@dataclass(frozen=True, slots=True)
class Requirement:
    key: str
    operator: str  # = == != in notin exists ! > <
    values: tuple[str, ...] = ()

    @classmethod
    def checked(cls, key: str, operator: str, values: Iterable[str] = ()) -> "Requirement":
        """A requirement on labels. Raises SelectorError."""
        requirement = cls(key, operator, tuple(values))
        if errors := [str(error) for error in requirement._validate()]:
            raise SelectorError(aggregate(errors))
        return requirement

    def _validate(self) -> Errors:
        values, path = list(self.values) or None, Path("values")
        if faults := names.qualified_name(self.key):
            yield invalid(Path("key"), self.key, "; ".join(faults))
        if self.operator in ("in", "notin") and not values:
            yield invalid(path, values, "for 'in', 'notin' operators, values set can't be empty")
        if self.operator in ("exists", "!") and values:
            yield invalid(path, values, "values set must be empty for exists and does not exist")
        if self.operator in ("<", ">") and len(self.values) != 1:
            yield invalid(path, values, "for 'Gt', 'Lt' operators, exactly one value is required")
        for index, value in enumerate(self.values):
            if self.operator in ("<", ">") and not _INTEGER(value):
                yield invalid(path[index], value, "for 'Gt', 'Lt' operators, the value must be an integer")
        for index, value in enumerate(self.values):
            if faults := names.label_value(value):
                yield invalid(path[index][self.key], value, "; ".join(faults))

    def holds(self, value: str | None) -> bool:
        if self.operator in ("=", "==", "in"):
            return value in self.values
        if self.operator in ("!=", "notin"):
            return value not in self.values
        if self.operator in ("exists", "!"):
            return (value is not None) == (self.operator == "exists")
        if value is None or not _INTEGER(value):
            return False
        return int(value) > int(self.values[0]) if self.operator == ">" else int(value) < int(self.values[0])

    def __str__(self) -> str:
        if self.operator in ("in", "notin"):
            return f"{self.key} {self.operator} ({','.join(sorted(self.values))})"
        if self.operator in ("exists", "!"):
            return self.key if self.operator == "exists" else f"!{self.key}"
        return f"{self.key}{self.operator}{self.values[0]}"


@dataclass(frozen=True, slots=True)
class Selector:
    """Requirements that must all hold. Without any it matches everything, and is false."""

    requirements: tuple[Requirement, ...] = ()
    absent: str | None = None  # what a missing key counts as: a field that is not set is empty, a label is not there

    @classmethod
    def of_labels(cls, labels: Mapping[str, str] | None) -> "Selector":
        """From a plain map, such as a Service's selector."""
        return cls(tuple(Requirement(key, "=", (value,)) for key, value in sorted((labels or {}).items())))

    @classmethod
    def of(cls, selector: Object) -> "Selector":
        """From a LabelSelector. Raises SelectorError. A null one selects nothing, which is the caller's to handle."""
        found = [Requirement.checked(key, "=", [value]) for key, value in (selector.get("matchLabels") or {}).items()]
        for expression in selector.get("matchExpressions") or ():
            operator = expression.get("operator", "")
            if operator not in _OPERATORS:
                raise SelectorError(f"{quote(operator)} is not a valid label selector operator")
            values = expression.get("values") or ()
            found.append(Requirement.checked(expression.get("key", ""), _OPERATORS[operator], values))
        return cls(tuple(sorted(found, key=lambda requirement: requirement.key)))

    def matches(self, pairs: Mapping[str, str]) -> bool:
        for requirement in self.requirements:  # noqa: SIM110 - a generator would double the cost of every match
            if not requirement.holds(pairs.get(requirement.key, self.absent)):
                return False
        return True

    def is_satisfiable(self) -> bool:
        """Only the values that it names, the numbers next to those, and a value that it does not name can differ."""
        named = {value for requirement in self.requirements for value in requirement.values}
        near = {str(int(value) + step) for value in named if _INTEGER(value) for step in (-1, 1)}
        return all(
            any(
                all(found.holds(value) for found in self.requirements if found.key == key)
                for value in (None, "?", *named, *near)
            )
            for key in {requirement.key for requirement in self.requirements}
        )

    def exact(self) -> dict[str, str]:
        """The pairs that everything it matches must have."""
        wanted = (found for found in self.requirements if found.operator in ("=", "==", "in"))
        return {found.key: found.values[0] for found in wanted if len(found.values) == 1}

    def __bool__(self) -> bool:
        return bool(self.requirements)

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))


EVERYTHING = Selector()


def format_label_map(labels: Mapping[str, str] | None) -> str:
    """As table columns show a plain map: sorted by the whole term, so `app.x=1` comes before `app=1`."""
    return ",".join(sorted(f"{key}={value}" for key, value in (labels or {}).items())) or "<none>"


def format_label_selector(selector: Object | None) -> str:
    """As table columns show a LabelSelector."""
    try:
        return _format_labels(selector or {}) or str(Selector.of(selector or {})) or "<none>"
    except SelectorError:
        return "<error>"


def _format_labels(selector: Object) -> str:
    """The usual selector, of good labels alone, without building it. Empty for any other."""
    if selector.get("matchExpressions"):
        return ""
    terms = []
    for key, value in sorted((selector.get("matchLabels") or {}).items()):
        if names.qualified_name(key) or names.label_value(value):
            return ""
        terms.append(f"{key}={value}")
    return ",".join(terms)
