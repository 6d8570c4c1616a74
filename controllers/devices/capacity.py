"""How much of a device a request consumes, and whether that much is left."""

from collections.abc import Iterable
from functools import reduce

from ...registry.helpers.pod_resources import Amounts, add_amounts, parse_amounts
from ...registry.meta.objects import Object, dig
from ...registry.meta.quantity import Quantity


def consumption(request: Object, device: Object) -> Amounts:
    """Of each of the device's capacities, whether the request names it or not."""
    asked = parse_amounts(dig(request, "capacity", "requests"))
    return {name: _consumed(asked.get(name), capacity) for name, capacity in device.get("capacity", {}).items()}


def fits(request: Object, device: Object, shares: Iterable[Amounts]) -> bool:
    """Beside these shares of others."""
    capacities, wanted = device.get("capacity", {}), consumption(request, device)
    total = reduce(add_amounts, shares, wanted)
    return capacities.keys() >= set(dig(request, "capacity", "requests") or ()) and all(
        _is_allowed(wanted[name], capacity.get("requestPolicy", {}))
        and total[name] <= Quantity.parse(capacity["value"])
        for name, capacity in capacities.items()
    )


def _consumed(asked: Quantity | None, capacity: Object) -> Quantity:
    policy = capacity.get("requestPolicy", {})
    if asked is None:
        return Quantity.parse(policy.get("default") or capacity["value"])
    if "validRange" in policy:
        return _rounded_up(asked, policy["validRange"])
    return next((value for value in map(Quantity.parse, policy.get("validValues", ())) if value >= asked), asked)


def _rounded_up(asked: Quantity, valid: Object) -> Quantity:
    least = Quantity.parse(valid["min"])
    if asked < least or "step" not in valid:
        return max(asked, least)
    return Quantity.from_int(
        asked.value + (least.value - asked.value) % Quantity.parse(valid["step"]).value, "BinarySI"
    )


def _is_allowed(amount: Quantity, policy: Object) -> bool:
    if most := dig(policy, "validRange", "max"):
        return amount <= Quantity.parse(most)
    return not policy.get("validValues") or amount in map(Quantity.parse, policy["validValues"])
