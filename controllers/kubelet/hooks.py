"""The two ends of a run: its postStart hook, and its stop within a grace period."""

from ...registry.meta.clock import Timer
from .actions import Action, is_real
from .network_actions import Result
from .record import Record
from .run import Run

_LEAST_GRACE = 2  # between the signal and the kill, however long the hook took


class Hook:
    """One that the container does not have, or that cannot really be run, is over at once."""

    def __init__(self, run: Run, record: Record, name: str) -> None:
        self._run, self._record, self._name = run, record, name
        self.has_failed = False
        handler = run.spec.get("lifecycle", {}).get(name[0].lower() + name[1:])
        self._action = Action(run, handler, self._ended) if handler and is_real(run, handler) else None

    @property
    def is_over(self) -> bool:
        return self._action is None

    def cancel(self) -> None:
        if self._action:
            self._action.cancel()

    def _ended(self, result: Result) -> None:
        self._action, self.has_failed = None, result.verdict != "success"
        if self.has_failed:
            self._record.warn(f"Failed{self._name}Hook", f"{self._name}Hook failed")
        self._run.context.wake()


class Stopping:
    """The preStop hook, the signal and, when the grace period is over, the kill."""

    def __init__(self, run: Run, record: Record, grace: float) -> None:
        self._run = run
        self._began = run.pace.clock.now()
        self._deadline = self._began + grace
        self._hook = Hook(run, record, "PreStop") if grace > 0 else None
        self._signalled_at: float | None = None
        self._timer: Timer | None = None

    def shorten(self, grace: float) -> None:
        self._deadline = min(self._deadline, self._began + grace)

    def press(self, *, is_its_turn: bool = True) -> None:
        """Take the step that is due. A sidecar's turn comes when those that may need it have ended."""
        now, process = self._run.pace.clock.now(), self._run.process
        may_signal = is_its_turn and (self._hook is None or self._hook.is_over)
        if self._signalled_at is None and (may_signal or now >= self._deadline):
            self._signalled_at = now
            process.terminate()
        due = self._deadline if self._signalled_at is None else max(self._deadline, self._signalled_at + _LEAST_GRACE)
        if now >= due:
            process.kill()
        elif not self._run.has_exited:
            if self._timer:
                self._timer.cancel()
            self._timer = self._run.pace.clock.call_at(due, self._run.context.wake)

    def cancel(self) -> None:
        for pending in (self._hook, self._timer):
            if pending:
                pending.cancel()
