"""From what the metrics recommend to what is done: stabilisation windows, scaling policies and bounds."""

import math
from typing import NamedTuple

from ...registry.meta.objects import Object, dig

_DOWN_WINDOW = 300
_LONGEST_WINDOW, _LONGEST_PERIOD = 3600, 1800


class Outcome(NamedTuple):
    replicas: int
    reason: str
    message: str


_READY = "ReadyForNewScale", "recommended size matches current size"
_HELD_UP = (
    "ScaleDownStabilized",
    "recent recommendations were higher than current one, applying the highest recent recommendation",
)
_HELD_DOWN = (
    "ScaleUpStabilized",
    "recent recommendations were lower than current one, applying the lowest recent recommendation",
)
WITHIN_RANGE = "DesiredWithinRange", "the desired count is within the acceptable range"
_TOO_MANY = "TooManyReplicas", "the desired replica count is more than the maximum replica count"
_TOO_FEW = "TooFewReplicas", "the desired replica count is less than the minimum replica count"
_RISING_FAST = "ScaleUpLimit", "the desired replica count is increasing faster than the maximum scale rate"
_FALLING_FAST = "ScaleDownLimit", "the desired replica count is decreasing faster than the maximum scale rate"


class Damper:
    """One autoscaler's past. A real one asks again every 15 s; here a recommendation stands until the next."""

    def __init__(self, replicas: int) -> None:
        self._standing: int | None = replicas
        self._ended: dict[int, float] = {}  # when each count was last recommended
        self._changes: list[tuple[float, int]] = []
        self.due = math.inf  # when the past next loses its hold

    def begin(self, now: float) -> None:
        if self._standing is not None:
            self._ended[self._standing] = now
        self._ended = {count: end for count, end in self._ended.items() if end > now - _LONGEST_WINDOW}
        self._changes = [change for change in self._changes if change[0] > now - _LONGEST_PERIOD]
        self._standing, self.due = None, math.inf

    def note_change(self, now: float, step: int) -> None:
        self._changes.append((now, step))

    def stabilize(self, spec: Object, current: int, wanted: int, now: float) -> Outcome:
        self._standing = wanted
        down, up = (dig(spec, "behavior", way, "stabilizationWindowSeconds") for way in ("scaleDown", "scaleUp"))
        highest = max([wanted, *self._recent(_DOWN_WINDOW if down is None else down, now)])
        if "behavior" not in spec:
            return Outcome(highest, *(_READY if highest == wanted else _HELD_UP))
        replicas = min(max(current, min([wanted, *self._recent(up or 0, now)])), highest)
        return Outcome(replicas, *(_READY if replicas == wanted else _HELD_DOWN if wanted >= current else _HELD_UP))

    def _recent(self, window: int, now: float) -> list[int]:
        return [count for count, end in self._ended.items() if self._holds(end + window, now)]

    def _holds(self, until: float, now: float) -> bool:
        if until > now:
            self.due = min(self.due, until)
        return until > now

    def limit(self, spec: Object, current: int, wanted: int, now: float) -> Outcome:
        low, high, behavior = spec["minReplicas"], spec["maxReplicas"], spec.get("behavior")
        if wanted > current:
            ceiling = current + self._step(behavior["scaleUp"], current, 1, now) if behavior else max(2 * current, 4)
            if wanted > min(ceiling, high):
                return Outcome(ceiling, *_RISING_FAST) if ceiling < high else Outcome(high, *_TOO_MANY)
        elif wanted < current:
            floor = current - self._step(behavior["scaleDown"], current, -1, now) if behavior else 0
            if wanted < max(floor, low):
                return Outcome(floor, *_FALLING_FAST) if floor > low else Outcome(low, *_TOO_FEW)
        return Outcome(wanted, *WITHIN_RANGE)

    def _step(self, rules: Object, current: int, sign: int, now: float) -> int:
        """By how many replicas the policies still allow a change in this direction."""
        if rules["selectPolicy"] == "Disabled":
            return 0
        steps = []
        for policy in rules["policies"]:
            start = current - sum(
                step for when, step in self._changes if self._holds(when + policy["periodSeconds"], now)
            )
            if policy["type"] == "Pods":
                bound = start + sign * policy["value"]
            else:
                bound = (math.ceil if sign > 0 else int)(start * (1 + sign * policy["value"] / 100))
            steps.append(sign * (bound - current))
        return int(max((min if rules["selectPolicy"] == "Min" else max)(steps), 0))
