"""An Event that a real controller records again each time it comes by."""

from collections.abc import Hashable
from dataclasses import dataclass

from ..runtime.context import ControllerContext

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 122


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


@dataclass(slots=True)
class Retry(Repeat):
    """The failure of an operation on a volume. Each try takes a while, and the pause after it doubles."""

    duration: float
    pause: float

    @classmethod
    def of(cls, topic: Hashable, due: float, duration: float, earlier: "Retry | None") -> "Retry":
        """Another reason for failing does not shorten the pause."""
        return cls(topic, due, duration + _LONGEST_PAUSE, duration, earlier.pause if earlier else _FIRST_PAUSE)

    def take(self, now: float) -> int:
        times = 0
        while self.pause < _LONGEST_PAUSE and self.due <= now:
            times += 1
            self.due += self.pause + self.duration
            self.pause *= 2
        return times + Repeat.take(self, now)

    def next_look(self, context: ControllerContext) -> float:
        return self.due if self.pause < _LONGEST_PAUSE else Repeat.next_look(self, context)
