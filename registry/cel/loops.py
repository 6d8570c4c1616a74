"""The loops that macros such as `all` and `map` expand into. `slot` is the accumulator's, and the variables' follow."""

from collections.abc import Iterator
from typing import Any

from .errors import EvalError, no_overload
from .meter import Meter
from .steps import Run, Step
from .values import kind_of, plain_map


class Loop:
    def __init__(self, source: Run, slot: int, variables: int, effort: int) -> None:
        """`effort` is the size of the body, whose constants cost nothing but take time."""
        self._source, self._slot, self._paired, self._effort = source, slot, variables == 2, effort

    def _rounds(self, meter: Meter, cost: int) -> Iterator[None]:
        """Sets the variables for each round, and pays for it."""
        source, first, effort = self._source(meter), self._slot + 1, self._effort
        if isinstance(source, dict):
            source = plain_map(source)
        elif not isinstance(source, list):
            raise EvalError(f"got 'types.{kind_of(source).removesuffix('_type').title()}', expected iterable type")
        for key in range(len(source)) if self._paired and isinstance(source, list) else source:
            meter[first] = key
            if self._paired:
                meter[first + 1] = source[key]
            meter.cost += cost
            meter.checkpoint -= effort
            if meter.cost > meter.checkpoint:
                meter.check()
            yield

    def search(self, test: Step, decisive: bool) -> Run:
        """`exists` if `decisive` is true, else `all`. A failure counts only if no item decides."""
        holds, cost, neutral = test.run, test.cost + 3 + decisive, not decisive

        def run(meter: Meter) -> Any:
            fault = None
            for _ in self._rounds(meter, cost):
                try:
                    value = holds(meter)
                except EvalError as error:
                    fault = fault or error
                    meter.checkpoint -= 20
                    continue
                if value is decisive:
                    return decisive
                if value is not neutral:
                    fault = fault or no_overload()
            if fault:
                raise fault
            return neutral

        return run

    def fold(self, start: Run, step: Step, result: Run) -> Run:
        slot, advance = self._slot, step.run

        def run(meter: Meter) -> Any:
            total = start(meter)
            for _ in self._rounds(meter, step.cost):
                meter[slot] = total
                total = advance(meter)
            meter[slot] = total
            return result(meter)

        return run


def append(slot: int, item: Run) -> Run:
    """`accumulator + [item]`, without a copy for each item."""

    def run(meter: Meter) -> Any:
        items = meter[slot]
        items.append(item(meter))
        return items

    return run


def bind(slot: int, value: Run, body: Run) -> Run:
    def run(meter: Meter) -> Any:
        meter[slot] = value(meter)
        return body(meter)

    return run
