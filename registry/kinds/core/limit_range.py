"""LimitRange."""

import uuid
from decimal import Decimal
from fractions import Fraction

from ...helpers.pod_resources import parse_amounts
from ...helpers.resource_names import may_overcommit, validate_container_resource_name, validate_resource_name
from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, required
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import each, formatted, unique_by
from ...rest.strategy import Strategy
from ..podspec.defaults import round_amounts

_LIMITS = Path("spec", "limits")
_RATIO = "maxLimitRequestRatio"
_DEFAULTS = ("default", "defaultRequest")
_LISTS = ("max", "min", *_DEFAULTS, _RATIO)
_IN_WORDS = {"min": "min", "max": "max", "default": "default", "defaultRequest": "default request"}
# The lesser and the greater, then the field that is blamed, and the one whose amount is shown.
_ORDER = (
    ("min", "max", "min", "min"),
    ("min", "defaultRequest", "defaultRequest", "defaultRequest"),
    ("defaultRequest", "max", "defaultRequest", "defaultRequest"),
    ("defaultRequest", "default", "defaultRequest", "defaultRequest"),
    ("min", "default", "default", "min"),
    ("default", "max", "default", "max"),
)


class LimitRangeStrategy(Strategy):
    allow_create_on_update = True

    def default(self, obj: Object) -> None:
        for limit in obj["spec"]["limits"] or ():
            if limit["type"] == "Container":
                limit["default"] = limit.get("max", {}) | limit.get("default", {})
                limit["defaultRequest"] = limit.get("min", {}) | limit["default"] | limit.get("defaultRequest", {})
            for field in _LISTS:
                round_amounts(limit.get(field))

    def prepare_for_create(self, obj: Object) -> None:
        obj["metadata"].setdefault("name", str(uuid.uuid4()))

    def validate(self, obj: Object) -> Errors:
        yield from each(obj["spec"]["limits"], _LIMITS, _validate_limit)
        yield from unique_by(obj["spec"]["limits"], _LIMITS, "type")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        return self.validate_create(obj)


def _validate_limit(limit: Object, path: Path) -> Errors:
    kind = limit["type"]
    if faults := formatted(kind, path / "type", names.qualified_name):
        yield from faults
    elif "/" not in kind and kind not in ("Pod", "Container", "PersistentVolumeClaim"):
        yield invalid(path / "type", kind, "must be a standard limit type or fully qualified")
    validate_name = validate_container_resource_name if kind in ("Pod", "Container") else validate_resource_name
    by_resource: dict[str, dict[str, Quantity]] = {}
    for field in _LISTS:
        if kind == "Pod" and field in _DEFAULTS and limit.get(field):
            yield forbidden(path / field, "may not be specified when `type` is 'Pod'")
            continue
        for name, amount in parse_amounts(limit.get(field)).items():
            yield from validate_name(name, (path / field)[name])
            by_resource.setdefault(name, {})[field] = amount
    if kind == "PersistentVolumeClaim" and not by_resource.get("storage", {}).keys() & {"min", "max"}:
        yield required(path / "limits", "either minimum or maximum storage value is required, but neither was provided")
    for name, amounts in by_resource.items():
        yield from _validate_order(name, amounts, path)
        if _RATIO in amounts:
            yield from _validate_ratio(amounts, (path / _RATIO)[name])


def _validate_order(name: str, amounts: dict[str, Quantity], path: Path) -> Errors:
    for low, high, blamed, shown in _ORDER:
        if low in amounts and high in amounts and amounts[low] > amounts[high]:
            bound = "default limit" if (low, high) == ("defaultRequest", "default") else _IN_WORDS[high]
            why = f"{_IN_WORDS[low]} value {amounts[low]} is greater than {bound} value {amounts[high]}"
            yield invalid((path / blamed)[name], str(amounts[shown]), why)
    limit, request = map(amounts.get, _DEFAULTS)
    if limit is not None and request not in (None, limit) and not may_overcommit(name):
        why = f"default value {limit} must equal to defaultRequest value {request} in {name}"
        yield invalid((path / "defaultRequest")[name], str(request), why)


def _validate_ratio(amounts: dict[str, Quantity], path: Path) -> Errors:
    ratio = amounts[_RATIO]
    if ratio.exact < 1:
        yield invalid(path, str(ratio), f"ratio {ratio} is less than 1")
    if "min" in amounts and "max" in amounts and amounts["min"].sign:
        span = amounts["max"].exact / amounts["min"].exact
        if ratio.exact > span:
            yield invalid(path, str(ratio), f"ratio {ratio} is greater than max/min = {_six_places(span)}")


def _six_places(number: Fraction) -> str:
    """Without a float, which a quantity can overflow."""
    return f"{Decimal(number.numerator) / number.denominator:.6f}"


ENDPOINTS = {"": LimitRangeStrategy}
