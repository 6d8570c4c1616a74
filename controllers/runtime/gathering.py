"""For controllers that keep one object about many, such as the Endpoints of a Service's pods."""

from collections.abc import Callable
from functools import partial

from .context import ControllerContext
from .controller import Controller

_QUIET_SECONDS = 0.025
_LONGEST_SECONDS = 0.002  # for each object that a key stands for


class Gatherer(Controller[str]):
    """A client that creates the many one by one lets the controllers come to rest after each, and the one would be
    written as often. So a large key rests on for as long as writes keep coming, unless someone is settling.
    """

    def __init__(self, context: ControllerContext, name: str) -> None:
        self._ends: set[Callable[[], None]] = set()
        super().__init__(context, name)

    def rest(self, size: int, end: Callable[[], None]) -> None:
        if self.context.is_settling:
            super().rest(size, end)
            return
        last_revision, last_moment = self.log.revision + size // 2, self.clock.now() + size * _LONGEST_SECONDS

        def look(seen: int) -> None:
            if end not in self._ends:
                return
            if seen < self.log.revision < last_revision and self.clock.now() < last_moment:
                self.clock.call_later(_QUIET_SECONDS, partial(look, self.log.revision))
            else:
                self._ends.remove(end)
                end()

        self._ends.add(end)
        self.clock.call_later(_QUIET_SECONDS, partial(look, self.log.revision))

    def hasten(self) -> None:
        super().hasten()
        while self._ends:
            self._ends.pop()()
