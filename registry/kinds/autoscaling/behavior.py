"""How fast an autoscaler may scale, in each direction."""

from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import NON_NEGATIVE, each, one_of, present
from ...rest.strategy import set_defaults

DIRECTIONS = ("scaleUp", "scaleDown")
MAX_PERIOD_SECONDS = 1800
MAX_WINDOW_SECONDS = 3600


def default_behavior(behavior: Object) -> None:
    # The window for scaling down has no default here: the controller has its own.
    up, down = (behavior.setdefault(direction, {}) for direction in DIRECTIONS)
    set_defaults(up, stabilizationWindowSeconds=0, selectPolicy="Max")
    set_defaults(up, policies=[_policy("Pods", 4), _policy("Percent", 100)])
    set_defaults(down, selectPolicy="Max", policies=[_policy("Percent", 100)])


def _policy(unit: str, value: int) -> Object:
    return {"type": unit, "value": value, "periodSeconds": 15}


def validate_behavior(behavior: Object | None, path: Path) -> Errors:
    for direction, rules in (behavior or {}).items():
        yield from _validate_rules(rules, path / direction)


def _validate_rules(rules: Object, path: Path) -> Errors:
    window, window_path = rules.get("stabilizationWindowSeconds", 0), path / "stabilizationWindowSeconds"
    if window < 0:
        yield invalid(window_path, window, "must be greater than or equal to zero")
    if window > MAX_WINDOW_SECONDS:
        yield invalid(window_path, window, f"must be less than or equal to {MAX_WINDOW_SECONDS}")
    yield from one_of(rules.get("selectPolicy"), path / "selectPolicy", ("Disabled", "Max", "Min"))
    yield from present(rules.get("policies"), path / "policies", "must specify at least one Policy")
    yield from each(rules.get("policies"), path / "policies", _validate_policy)
    if Quantity.parse(tolerance := rules.get("tolerance", "0")).sign < 0:
        yield invalid(path / "tolerance", tolerance, NON_NEGATIVE)


def _validate_policy(policy: Object, path: Path) -> Errors:
    yield from one_of(policy["type"], path / "type", ("Percent", "Pods"))
    for name in ("value", "periodSeconds"):
        if policy[name] <= 0:
            yield invalid(path / name, policy[name], "must be greater than zero")
    if (period := policy["periodSeconds"]) > MAX_PERIOD_SECONDS:
        yield invalid(path / "periodSeconds", period, f"must be less than or equal to {MAX_PERIOD_SECONDS}")
