"""Watches over one run of a container, from its postStart hook through its probes to its stop."""

from .hooks import Hook, Stopping
from .probes import Probes
from .record import Record
from .run import Run


class Supervisor:
    def __init__(self, run: Run, record: Record, *, is_init: bool, restarts: bool) -> None:
        """`restarts` says whether a container that is killed for a probe will be started again."""
        self.run = run
        self._record, self._is_init, self._restarts = record, is_init, restarts
        self._probes = Probes(run, record)
        self._stopping: Stopping | None = None
        self._post_start: Hook | None = None
        if record.is_running:
            self._probes.review(trusting=record.status["ready"])
        elif "lifecycle" in run.spec:
            self._post_start = Hook(run, record, "PostStart")

    @property
    def is_stopping(self) -> bool:
        return self._stopping is not None

    @property
    def is_in_hook(self) -> bool:
        return self._post_start is not None and not self._post_start.is_over

    def watch(self) -> None:
        """Act on what the hook and the probes have found."""
        if self.is_in_hook or self._stopping:
            return
        if not self._record.is_running:
            self._record.run()
        if self._post_start and self._post_start.has_failed:
            self.stop("FailedPostStartHook")
        elif not self.run.has_exited:
            self._probes.review()
            if kind := self._probes.failed:
                grace = self.run.spec[f"{kind.lower()}Probe"].get("terminationGracePeriodSeconds")
                self.stop(self.verdict(f"failed {kind.lower()} probe", self._restarts), grace)

    def verdict(self, cause: str, restarts: bool = True) -> str:
        if self._is_init:
            return f"Init container {self._record.name} {cause}"
        return f"Container {self._record.name} {cause}{', will be restarted' if restarts else ''}"

    def stop(self, message: str, grace: float | None = None) -> None:
        """It is signalled by `press`. A second call can only shorten the grace period."""
        if grace is None:
            grace = self.run.context.pod["spec"].get("terminationGracePeriodSeconds", 0)
        if self._stopping:
            self._stopping.shorten(grace)
        elif not self.run.has_exited:
            self._record.note("Killing", message)
            self._probes.stop("Startup", "Liveness")
            self._stopping = Stopping(self.run, self._record, grace)

    def press(self, *, is_its_turn: bool = True) -> None:
        if self._stopping:
            self._stopping.press(is_its_turn=is_its_turn)

    @property
    def has_started(self) -> bool:
        return self._record.is_running and not self._has_failed_hook and self._probes.has_started

    @property
    def is_ready(self) -> bool:
        scripted = self.run.scripted
        return self.has_started and self._probes.is_ready and (scripted is None or scripted.is_ready)

    @property
    def _has_failed_hook(self) -> bool:
        return self._post_start is not None and self._post_start.has_failed

    def close(self) -> None:
        self._probes.stop()
        for pending in (self._post_start, self._stopping):
            if pending:
                pending.cancel()
        self.run.close()
