"""An expression that has been compiled."""

from collections.abc import Mapping
from typing import Any

from .checker import check
from .errors import Cancelled, EvalError, OutOfBudget
from .meter import CALL_LIMIT, Meter
from .parser import parse
from .planner import plan
from .recursion import however_deep, with_room
from .tree import NAME, SORT_BY
from .types import Type

MAX_MESSAGE_BYTES = 5 * 1024
_SHALLOW = 100  # levels of a tree that run in the usual stack


class Program:
    """It keeps no state of a run, so clusters can share it."""

    def __init__(
        self,
        text: str,
        variables: Mapping[str, Type],
        *,
        bindings: bool = False,
        mutation: bool = False,
        withheld: frozenset[str] = frozenset(),
    ) -> None:
        """The `withheld` functions count as undeclared. A `mutation` can build messages. Raises CompileError."""
        self.text = text
        parsed = parse(text, bindings=bindings, sorting=SORT_BY not in withheld)
        self.tree = however_deep(check)(text, parsed, variables, withheld, mutation=mutation)
        self.type = self.tree.type
        self._run, self._cost, _ = however_deep(plan)(self.tree, {})
        if self.tree.height > _SHALLOW:
            self._run = with_room(self._run)

    def uses(self, variable: str) -> bool:
        return any(node.kind == NAME and node.name == variable for node in self.tree.walk())

    def run(self, meter: Meter) -> Any:
        """Raises EvalError, Cancelled or OutOfBudget."""
        outer, meter.limit = meter.limit, meter.cost + CALL_LIMIT
        try:
            meter.spend(self._cost, 10)
            value = self._run(meter)
            if meter.cost > meter.limit:
                raise Cancelled()
            return value
        except RecursionError:
            raise EvalError("values or variables are nested too deeply") from None
        finally:
            meter.cost = min(meter.cost, meter.limit + 1)
            meter.limit = outer
            if meter.cost > meter.budget:
                raise OutOfBudget()

    def run_within(self, meter: Meter) -> Any:
        """As `run`, in the middle of another program, whose loops and limit it leaves as they were."""
        loop_variables, before = {key: value for key, value in meter.items() if isinstance(key, int)}, meter.cost
        try:
            return self.run(meter)
        finally:
            meter.update(loop_variables.items())
            meter.limit += meter.cost - before

    def message(self, meter: Meter) -> str:
        """The result of a messageExpression, or nothing if that is not fit to show."""
        try:
            text = self.run(meter)
        except EvalError:
            return ""
        text = text.strip() if isinstance(text, str) else ""
        return text if len(text.encode()) <= MAX_MESSAGE_BYTES and "\n" not in text else ""
