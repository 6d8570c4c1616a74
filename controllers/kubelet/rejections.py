"""A controller replaces a rejected pod at once, without end. Its later pods wait, so that a test can settle."""

from ...registry.meta.memo import remember
from ...registry.meta.objects import Object, controller_of

_PROMPT = 5
_FIRST_PAUSE, _LONGEST_PAUSE = 10, 300


class RejectionPace:
    def __init__(self) -> None:
        self._by_owner: dict[str, tuple[int, float]] = {}  # how many there have been, and when the next may be

    def turn_of(self, pod: Object, now: float) -> float | None:
        """None if it may be rejected now, which is then counted."""
        if (owner := controller_of(pod)) is None:
            return None
        count, due = self._by_owner.get(owner["uid"], (0, now))
        if now < due:
            return due
        late = count + 1 - _PROMPT
        pause = min(_FIRST_PAUSE * 2 ** min(late, 10), _LONGEST_PAUSE) if late >= 0 else 0
        remember(self._by_owner, owner["uid"], (count + 1, now + pause), limit=4096)
        return None
