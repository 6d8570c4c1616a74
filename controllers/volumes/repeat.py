"""An Event that a real controller records again each time it comes by."""

from collections.abc import Hashable
from dataclasses import dataclass

from ..runtime.context import ControllerContext


@dataclass(slots=True)
class Repeat:
    topic: Hashable
    due: float
    seconds: float

    def take(self, now: float) -> int:
        """How often it has come due since this was last asked."""
        times = max(int((now - self.due) // self.seconds) + 1, 0)
        self.due += times * self.seconds
        return times

    def next_look(self, context: ControllerContext) -> float:
        """While the clock is advanced, the repeats are only counted, up to the last."""
        return self.due + max((context.advancing_to - self.due) // self.seconds, 0) * self.seconds
