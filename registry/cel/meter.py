"""The state of an evaluation: its variables, and what it has used up."""

import math
import time
from typing import Any

from .errors import Cancelled, EvalError

CALL_LIMIT = 1_000_000  # Kubernetes' cost units, for one expression
REQUEST_BUDGET = 10_000_000  # and for all that judge one object
# Kubernetes prices some costly things at nothing, so time and memory have limits of their own.
MAX_SECONDS = 0.8
MAX_BYTES = 64 * 2**20

_BETWEEN_CHECKS = 5000


def tenth(size: int) -> int:
    """The cost of reading a string. The rounding of the product is part of the result."""
    return math.ceil(size * 0.1)


class Meter(dict[str | int, Any]):
    """Holds the variables by name, and those of loops by number. Never await while using one: it times its thread."""

    __slots__ = ("_allotted", "_deadline", "budget", "checkpoint", "cost", "limit")

    def __init__(self, budget: int = REQUEST_BUDGET) -> None:
        self.budget = budget
        self.cost = 0  # of all expressions so far
        self.limit = CALL_LIMIT  # the cost at which the current one is stopped
        self.checkpoint = _BETWEEN_CHECKS
        self._allotted = 0
        self._deadline = 0.0

    def __missing__(self, name: str | int) -> Any:
        raise EvalError(f"no such attribute(s): {name}")

    def spend(self, cost: int, effort: int = 0) -> None:
        """`effort` is work that has no price. It only brings the next look at the clock closer."""
        self.cost += cost
        self.checkpoint -= effort
        if self.cost > self.checkpoint:
            self.check()

    def check(self) -> None:
        if self.cost > self.limit:
            raise Cancelled()
        now = time.thread_time()
        self._deadline = self._deadline or now + MAX_SECONDS
        if now > self._deadline:
            raise Cancelled(f"kubesim allows {MAX_SECONDS} s of processor time")
        self.checkpoint = self.cost + _BETWEEN_CHECKS

    def allot(self, size: int) -> None:
        """Call it before building a value of about this many bytes."""
        self._allotted += size
        if self._allotted > MAX_BYTES:
            raise Cancelled(f"kubesim allows {MAX_BYTES >> 20} MiB of new values")
        self.spend(0, size >> 6)
