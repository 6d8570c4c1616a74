"""Validates a value against a schema's OpenAPI keywords."""

from typing import Any

from ...gocompat.text import quote
from ...meta.field import FieldError, Path, invalid, required
from ...meta.objects import Object
from ...versions.features import Features
from .bounds import JSON_TYPES, below, check_enum, check_number, check_size, check_string, check_type
from .correlation import Pair
from .number_formats import known_format
from .structure import Schema

# The real server counts the checks that it runs on a value, and explains a failed junctor by its busiest branch.
_CHECKS_RUN = {bool: 4, str: 5, dict: 5, int: 6, float: 6, list: 6, type(None): 1}
_NEVER_SPARED = ("apiVersion", "kind")


def check_value(
    value: Any, schema: Schema, root: Path, pair: Pair | None = None, *, features: Features | None = None
) -> list[FieldError]:
    """With `pair`, the faults of values that an update leaves as they were are forgiven. `features` choose formats."""
    errors = _Walk(root, features).run(value, schema, "", None).errors
    if errors and pair:
        errors = _Walk(root, features).run(value, schema, "", pair).errors
    return list({str(error): error for error in errors}.values())


class _Walk:
    def __init__(self, root: Path, features: Features | None) -> None:
        self.errors: list[FieldError] = []
        self.checks = 0
        self._root, self._features = root, features
        self._typed_formats = features is not None and features.since("1.36")

    def run(self, value: Any, schema: Schema, name: str, pair: Pair | None) -> "_Walk":
        errors, keywords, kind, root = self.errors, schema.source, type(value), self._root
        before = len(errors)
        self.checks += _CHECKS_RUN[kind]
        if JSON_TYPES.get(kind) not in schema.types:
            keywords = keywords | {"format": self._format_of(keywords)} if "format" in keywords else keywords
            errors += check_type(value, schema, keywords.get("format", ""), root, name)
        if schema.has_junctors and value is not None:
            self._junctors(value, schema, name, pair)
        if kind is str:
            errors += check_string(value, keywords, root, name, self._features)
        elif kind is int or kind is float:
            errors += check_number(value, keywords, root, name, self._typed_formats)
        elif kind is list:
            self._list(value, schema, name, pair)
        if choices := keywords.get("enum"):
            errors += check_enum(value, choices, root, name)
        if kind is dict:
            self._object(value, schema, name, pair)
        if pair and len(errors) > before and pair.unchanged():
            del errors[before:]
        return self

    def _format_of(self, keywords: Object) -> str:
        return known_format(keywords if self._typed_formats else {"format": keywords["format"]}, self._features)

    def _list(self, items: list[Any], schema: Schema, name: str, pair: Pair | None) -> None:
        if schema.items:
            for index, item in enumerate(items):
                self.run(item, schema.items, f"{name}[{index}]", pair and pair.item(index))
        self.errors += check_size(len(items), schema.source, self._root, name, "Items")

    def _object(self, obj: Object, schema: Schema, name: str, pair: Pair | None) -> None:
        keywords, properties, root = schema.source, schema.properties, self._root
        if "minProperties" in keywords or "maxProperties" in keywords:
            self.errors += check_size(len(obj), keywords, root, name, "Properties")
        for key, value in obj.items():
            if child := properties.get(key) or schema.values:
                inner = pair.field(key) if pair and (name or key not in _NEVER_SPARED) else None
                self.run(value, child, f"{name}.{key}" if name or key not in properties else key, inner)
            elif keywords.get("additionalProperties") is False:
                self.errors.append(invalid(below(root, name), key, f"{name}.{key} in body is a forbidden property"))
        for key in keywords.get("required", ()):
            if key not in obj:
                self.errors.append(required(below(root, f"{name}.{key}")))

    def _junctors(self, value: Any, schema: Schema, name: str, pair: Pair | None) -> None:
        for junctor in ("anyOf", "oneOf", "allOf", "not"):
            walks = [
                _Walk(self._root, self._features).run(value, branch, name, pair) for branch in schema.junctors[junctor]
            ]
            if not walks:
                continue
            passed = [walk for walk in walks if not walk.errors]
            if junctor == "allOf":
                self._adopt(walks)
            if demand := _unmet(junctor, len(passed), len(walks)):
                self.errors.append(invalid(self._root, "", f"{quote(name)} must {demand}"))
            if junctor in ("anyOf", "oneOf"):
                self._adopt(passed[:1] or [max(walks, key=lambda walk: walk.checks)])

    def _adopt(self, walks: "list[_Walk]") -> None:
        for walk in walks:
            self.errors += walk.errors
            self.checks += walk.checks


def _unmet(junctor: str, passed: int, branches: int) -> str:
    if junctor == "anyOf" and not passed:
        return "validate at least one schema (anyOf)"
    if junctor == "oneOf" and passed != 1:
        found = f"{passed} valid alternatives" if passed else "none valid"
        return f"validate one and only one schema (oneOf). Found {found}"
    if junctor == "allOf" and passed != branches:
        return "validate all the schemas (allOf)" + ("" if passed else ". None validated")
    return "not validate the schema (not)" if junctor == "not" and passed else ""
