"""How one struct is converted. Its values come with few sets of keys, so each set gets a plan of the fields to visit.

A plan is followed step by step at first. One that is used often becomes a function without a loop, which takes half
as long to run and as long to compile as a hundred runs.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..meta.memo import remember
from ..meta.objects import Object
from .scalars import Convert, Mismatch

Keys = tuple[str, ...]

_MAX_PLANS = 256
_RUNS_BEFORE_COMPILING = 32


class Step(NamedTuple):
    name: str
    as_is: type | None  # the type that needs no conversion
    convert: Convert | None  # None where every value passes
    keeps_zero: bool
    unset: Callable[[], Any] | None  # what stands for a field that is always present
    plans: "Plans | None" = None  # of a field that is a struct itself


class Plans(dict[Keys, Convert]):
    """Indexed by the keys of a value, it gives the function that converts that value."""

    __slots__ = ("_steps_for",)

    def __init__(self, steps_for: Callable[[Keys], list[Step]]) -> None:
        self._steps_for = steps_for

    def convert(self, values: Any) -> Object:
        if type(values) is not dict:
            raise Mismatch
        result: Object = self[tuple(values)](values)
        return result

    def __missing__(self, keys: Keys) -> Convert:
        steps, runs = self._steps_for(keys), 0

        def run(values: Object) -> Object:
            nonlocal runs
            if (runs := runs + 1) == _RUNS_BEFORE_COMPILING:
                self[keys] = _compiled(steps, keys)
            return _follow(steps, values)

        is_declared = {step.name for step in steps}.issuperset(keys)
        return remember(self, keys, run, limit=_MAX_PLANS) if is_declared else run


def _follow(steps: list[Step], values: Object) -> Object:
    result = {}
    for name, as_is, convert, keeps_zero, unset, _ in steps:
        value = values.get(name)
        if convert and value is not None and type(value) is not as_is:
            value = convert(value)
        if value or (keeps_zero and value is not None):
            result[name] = value
        elif unset:
            result[name] = unset()
    return result


def _compiled(steps: list[Step], keys: Keys) -> Convert:
    """As `_follow`. The text holds nothing of a user's: a plan is kept only if the schema declares all its keys."""
    scope = {f"{part}{index}": value for index, step in enumerate(steps) for part, value in step._asdict().items()}
    places = {step.name: index for index, step in enumerate(steps)}
    sent = [(places[key], steps[places[key]]) for key in keys]
    entries = (f"{name!r}: v{index}" if name in keys else f"{name!r}: unset{index}()" for name, index in places.items())
    lines = [
        "def convert(values):",
        f"[{', '.join(f'v{index}' for index, _ in sent)}] = values.values()",
        *(line for index, step in sorted(sent) for line in _converting(index, step)),
        f"result = {{{', '.join(entries)}}}",
        *(_settling(index, step) for index, step in sent),
        "return result",
    ]
    exec("\n ".join(lines), scope)
    convert: Convert = scope["convert"]
    return convert


def _converting(index: int, step: Step) -> Iterator[str]:
    value = f"v{index}"
    if step.plans is not None:
        yield f"if type({value}) is dict: {value} = plans{index}[tuple({value})]({value})"
        yield f"elif {value} is not None: {value} = convert{index}({value})"
    elif step.convert:
        differs = f"type({value}) is not as_is{index} and " if step.as_is else ""
        yield f"if {differs}{value} is not None: {value} = convert{index}({value})"


def _settling(index: int, step: Step) -> str:
    is_missing = f"v{index} is None" if step.keeps_zero else f"not v{index}"
    entry = f"result[{step.name!r}]"
    return f"if {is_missing}: " + (f"{entry} = unset{index}()" if step.unset else f"del {entry}")
