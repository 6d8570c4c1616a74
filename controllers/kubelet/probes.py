"""The startup, readiness and liveness probes of one run."""

import math

from ...registry.meta.clock import Timer
from ...registry.meta.objects import Object
from .actions import Action, is_real
from .network_actions import Result, port_fault
from .record import Record
from .run import Run

_FIELDS = {"Startup": "startupProbe", "Readiness": "readinessProbe", "Liveness": "livenessProbe"}
_FIRST_GLANCE, _SLOWEST_GLANCE = 0.02, 0.4


class Probes:
    """A probe that cannot really be run, such as any on a plain script, passes at once."""

    def __init__(self, run: Run, record: Record) -> None:
        self._run, self._record = run, record
        self._probers: dict[str, _Prober] = {}
        self._waived: set[str] = set()

    def review(self, *, trusting: bool = False) -> None:
        """Begin those whose turn it is. With `trusting`, the container has passed them before."""
        for kind, field in _FIELDS.items():
            is_its_turn = kind not in self._waived if kind == "Startup" else self.has_started
            if is_its_turn and kind not in self._probers and field in self._run.spec:
                self._begin(kind, self._run.spec[field], trusting or kind in self._waived)

    def _begin(self, kind: str, probe: Object, has_passed: bool) -> None:
        if not (port_fault(self._run.spec, probe) or is_real(self._run, probe)) or (kind == "Startup" and has_passed):
            self._waived.add(kind)  # a later rule may yet serve it
        else:
            self._probers[kind] = _Prober(self._run, self._record, kind, probe, has_passed)

    @property
    def has_started(self) -> bool:
        return self._verdict("Startup") is True

    @property
    def is_ready(self) -> bool:
        return self.has_started and self._verdict("Readiness") is True

    @property
    def failed(self) -> str | None:
        """The probe for which the container must be killed."""
        return next((kind for kind in ("Liveness", "Startup") if self._verdict(kind) is False), None)

    def stop(self, *kinds: str) -> None:
        for kind in kinds or _FIELDS:
            if kind in self._probers:
                self._probers[kind].stop()

    def _verdict(self, kind: str) -> bool | None:
        return self._probers[kind].verdict if kind in self._probers else True


class _Prober:
    def __init__(self, run: Run, record: Record, kind: str, probe: Object, has_passed: bool) -> None:
        self.verdict: bool | None = True if has_passed or kind == "Liveness" else None
        self._run, self._record, self._kind, self._probe = run, record, kind, probe
        self._streak = 0  # successes in a row or, below zero, failures
        self._counts = False  # the try that is under way is one of the ticks
        is_hurried = run.pace is run.context.host.wall and self.verdict is None and probe["successThreshold"] == 1
        self._glance = _FIRST_GLANCE if is_hurried else math.inf
        self._pending: Timer | Action | None = None
        delay = max(probe.get("initialDelaySeconds", 0) - run.age, 0)
        # A kubelet's first tick comes up to a period after the start. Only what can do no harm is tried before that.
        self._due = run.pace.clock.now() + (delay or (0 if kind == "Readiness" else probe["periodSeconds"]))
        if fault := port_fault(run.spec, probe):
            self._complain(Result("error", fault))
        elif self.verdict is None and not delay:
            self._try()
        else:
            self._pending = run.pace.clock.call_at(self._due, self._try)

    def stop(self) -> None:
        if self._pending:
            self._pending.cancel()

    def _try(self) -> None:
        self._counts = self._run.pace.clock.now() >= self._due - 0.01
        self._pending = Action(self._run, self._probe, self._take)

    def _take(self, result: Result) -> None:
        before, has_passed = self.verdict, result.verdict in ("success", "warning")
        if self._counts:
            self._due = max(self._due + self._probe["periodSeconds"], self._run.pace.clock.now())
            self._complain(result)
        if result.verdict != "error" and (self._counts or has_passed):
            self._count(has_passed)
        if self.verdict is not before:
            self._run.context.wake()
        is_over = {"Startup": self.verdict is not None, "Liveness": not self.verdict, "Readiness": False}[self._kind]
        if not is_over:
            self._pending = self._run.pace.clock.call_at(self._next_moment(), self._try)

    def _count(self, has_passed: bool) -> None:
        self._streak = max(self._streak, 0) + 1 if has_passed else min(self._streak, 0) - 1
        if abs(self._streak) >= self._probe["successThreshold" if has_passed else "failureThreshold"]:
            self.verdict = has_passed

    def _next_moment(self) -> float:
        """A program that is coming up is also looked at between the ticks, so that nobody waits out a period for it."""
        if self.verdict:
            self._glance = math.inf
        elif self._glance < _SLOWEST_GLANCE:
            self._glance *= 1.5
        return min(self._due, self._run.pace.clock.now() + self._glance)

    def _complain(self, result: Result) -> None:
        if result.verdict != "success":
            reason = "ProbeWarning" if result.verdict == "warning" else "Unhealthy"
            said = {"warning": "warning", "failure": "failed", "error": "errored and resulted in unknown state"}
            self._record.warn(reason, f"{self._kind} probe {said[result.verdict]}: {result.output}")
            self._run.context.wake()
