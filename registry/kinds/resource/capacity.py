"""The capacity of a device that several claims may share, and how much of it one may ask for."""

from itertools import pairwise

from ...meta.field import Errors, Path, forbidden, invalid, required
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import at_most_items, unique_by

_MAX_OPTIONS = 10
_ONE_POLICY = 'exactly one policy can be specified, cannot specify "validValues" and "validRange" at the same time'


def validate_request_policy(capacity: Object, path: Path, *, is_shared: bool) -> Errors:
    policy, path = capacity.get("requestPolicy"), path / "requestPolicy"
    if policy is None:
        return
    given = [name for name in ("validValues", "validRange") if policy.get(name) not in (None, [])]
    if not is_shared:
        yield forbidden(path, "allowMultipleAllocations must be true")
    elif len(given) > 1:
        yield forbidden(path, _ONE_POLICY)
    elif given and policy.get("default") is None:
        yield required(path / "default", f"required when {given[0]} is defined")
    elif given:
        total, default = Quantity.parse(capacity["value"]), Quantity.parse(policy["default"])
        validate = _validate_options if given == ["validValues"] else _validate_range
        yield from validate(policy, total, default, path / given[0])


def _validate_options(policy: Object, total: Quantity, default: Quantity, path: Path) -> Errors:
    options = [Quantity.parse(text) for text in policy["validValues"]]
    for index, (earlier, option) in enumerate(pairwise(options), 1):
        if earlier > option:
            yield invalid(path[index], str(option), "values must be sorted in ascending order")
    if excess := at_most_items(options, path, _MAX_OPTIONS):
        yield from excess
        options = []
    for index, option in enumerate(options):
        if option > total:
            yield invalid(path[index], str(option), f"option is larger than capacity value: {total}")
    yield from unique_by([str(option.value) for option in options], path)
    if default not in options:
        yield invalid(path, str(default), "default value is not valid according to the requestPolicy")


def _validate_range(policy: Object, total: Quantity, default: Quantity, path: Path) -> Errors:
    limits = {name: Quantity.parse(text) for name, text in policy["validRange"].items() if text is not None}
    low, high, step = map(limits.get, ("min", "max", "step"))
    if low is None:
        yield required(path / "min", "required when validRange is defined")
        return
    faults = [
        (low > total, "min", low, f"min is larger than capacity value: {total}"),
        (default < low, "min", default, f"default is less than min: {low}"),
    ]
    if high is not None:
        faults += [
            (low > high, "max", low, f"min is larger than max: {high}"),
            (high > total, "max", high, f"max is larger than capacity value: {total}"),
            (default > high, "max", default, f"default is more than max: {high}"),
        ]
    if step is not None:
        off_step = f"value is not a multiple of a given step ({step}) from ({low})"
        faults.append(
            (low + step > total, "step", step, f"one step {low + step} is larger than capacity value: {total}")
        )
        # The real server panics on a step of zero.
        stops = (default,) if high is None else (default, high)
        faults += [
            (not step.value or (each.value - low.value) % step.value != 0, "step", each, off_step) for each in stops
        ]
    yield from (invalid(path / name, str(value), why) for is_so, name, value, why in faults if is_so)
