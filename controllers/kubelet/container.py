"""One container of a pod, through all its runs: what starts it, and whether it is started again."""

from typing import Literal

from ...containers.runtime import CreateError, StartError
from ...containers.script import Script
from ...registry.gocompat.times import format_duration, parse_time
from ...registry.helpers.containers import is_sidecar
from ...registry.helpers.declared_features import RESTART_ALL_ACTION
from ...registry.helpers.restarts import matching_rule, restarts_after
from ...registry.meta.objects import Object, controller_of
from ..outcomes import Choice
from .back_off import BackOff
from .pod_context import PodContext
from .record import COMPLETED, Exit, Record, unlocated
from .refusals import CONFIG_ERROR, Refusal, can_play, check
from .run import Run
from .sources import Lack
from .supervisor import Supervisor

Role = Literal["init", "sidecar", "regular", "ephemeral"]
_ROLES: dict[str, Role] = {"initContainers": "init", "containers": "regular", "ephemeralContainers": "ephemeral"}


class Container:
    def __init__(self, context: PodContext, field: str, spec: Object, reported: Object | None) -> None:
        self.spec, self.field = spec, field
        self.role: Role = "sidecar" if field == "initContainers" and is_sidecar(spec) else _ROLES[field]
        self.record = Record(context, field, spec, reported)
        self.supervisor: Supervisor | None = None  # while it runs
        self.is_done = False  # it has ended, and will not be started again
        self.restarts_all = False  # it has ended with a code that restarts the whole pod
        self.was_lost = False  # it ran in a process that has gone
        self._context = context
        self._choice: Choice | None = None  # of its last start
        # A real runtime reports the image under its full name, which would pass for a new one.
        is_ours = self.record.status.get("containerID", "kubesim:").startswith("kubesim:")
        self._image: str = self.record.status["image"] if is_ours else spec["image"]
        self._back_off = BackOff(context.wake)
        self._is_replaced = False
        self._was_struck_running = False
        if self.record.has_run:
            self._take_over()

    @property
    def has_exited(self) -> bool:
        return self.supervisor is not None and self.supervisor.run.has_exited

    @property
    def is_scripted(self) -> bool:
        return self._choice is None or isinstance(self._choice.action, Script)

    @property
    def decides_for_pod(self) -> bool:
        """Whether its outcome is meant for the whole pod, whatever the restart policy.

        A replica that ended as soon as it started would be replaced without end. On a node it is restarted.
        """
        is_replica = self._policy == "Always" and controller_of(self._context.pod) is not None
        return self._choice is not None and self._choice.is_final and (self._was_struck_running or not is_replica)

    @property
    def _policy(self) -> str:
        policy: str = self.spec.get("restartPolicy") or self._context.pod["spec"]["restartPolicy"]
        by_role = {"sidecar": "Always", "ephemeral": "Never", "init": "Never" if policy == "Never" else "OnFailure"}
        return by_role.get(self.role, policy)

    def _restarts_after(self, code: int) -> bool:
        return (self.role != "init" or code != 0) and restarts_after(self.spec, self._policy, code)

    def _choose(self, current: Choice | None) -> Choice:
        return self._context.host.outcomes.choose(self._context.pod, self.spec, current)

    def _take_over(self) -> None:
        """Go on from a status that a data file, a snapshot or a client has brought."""
        record, clock = self.record, self._context.host.cluster.clock
        self._choice = self._choose(None)
        self._back_off = BackOff(self._context.wake, record.status["restartCount"])
        if last := None if record.is_running else record.last_exit:
            self.is_done = record.exit_code is not None and not self._restarts_after(record.exit_code)
            if not self.is_done and (not isinstance(self._choice.action, Script) or self._choice.action.ends):
                self._back_off.begin(clock, since=parse_time(last["finishedAt"]) if last.get("finishedAt") else 0)
        elif not isinstance(script := self._choice.action, Script):
            self.was_lost = True
            record.end(unlocated("deleted.  The container used to be Running"))
        elif can_play(script):
            run, since = Run(self._context, self.spec, record.status["restartCount"]), record.started_at
            run.play(script, is_server=self._is_server, age=max(clock.now() - parse_time(since), 0) if since else 0)
            self._supervise(run)
            self._was_struck_running = True
        else:
            record.end(COMPLETED)

    @property
    def _is_server(self) -> bool:
        return self._policy == "Always" or self.role == "ephemeral"

    def review(self) -> None:
        """Follow a new image, or a new rule."""
        if self.is_done or self._choice is None:
            return
        choice, has_new_image = self._choose(self._choice), self.spec["image"] != self._image
        if choice is self._choice and not has_new_image:
            return
        scripted = self.supervisor and self.supervisor.run.scripted
        if not self.supervisor:
            self._back_off.reset()
        elif self.supervisor.is_stopping or self.has_exited:
            pass
        elif scripted and isinstance(choice.action, Script) and can_play(choice.action) and not has_new_image:
            self._choice, self._was_struck_running = choice, True
            scripted.follow(choice.action)
            self._use(choice, self.supervisor.run)
        else:
            self.replace("definition changed")

    def replace(self, cause: str) -> None:
        """Stop it and start it again, whatever the restart policy."""
        if self.supervisor:
            self._is_replaced = True
            self.supervisor.stop(self.supervisor.verdict(cause))

    def reset(self) -> None:
        """Kill it, as the whole pod starts anew. The container that caused that keeps its back-off."""
        if not self.restarts_all:
            self.abandon()
        self.is_done = self.restarts_all = self._is_replaced = False
        self.record.remove()

    def reap(self, *, is_final: bool) -> None:
        assert self.supervisor
        self.supervisor.close()
        run, self.supervisor = self.supervisor.run, None
        was_signalled = run.scripted is not None and run.scripted.was_signalled
        self._end(run, run.ending(), is_final=is_final and not was_signalled)

    def _end(self, run: Run, how: Exit, *, is_final: bool = False) -> None:
        self.record.end(how)
        rule = None if is_final or self._is_replaced else matching_rule(self.spec, how.code)
        self.restarts_all = rule is not None and rule["action"] == RESTART_ALL_ACTION
        if self._is_replaced:
            self._is_replaced = False
            self._back_off.reset()
        elif is_final or not (self.restarts_all or self._restarts_after(how.code)):
            self.is_done = True
        else:
            self._back_off.begin(run.pace.clock, lasted=run.age)

    async def start(self) -> None:
        """If it should run and does not, and its back-off is over."""
        if self.supervisor or self.is_done:
            return
        if self._back_off.is_waiting:
            self._report_back_off()
            return
        self._choice, self._image, self._was_struck_running = self._choose(None), self.spec["image"], False
        run = Run(self._context, self.spec, self.record.next_restart_count)
        try:
            await self._start(self._choice, run)
        except Lack as lack:
            self._context.wait_for(lack)
            Refusal(CONFIG_ERROR, lack.message).report(self.record)
        except CreateError as error:
            self._refuse(self._choice, error)
        except StartError as error:
            self.record.create(self._image)
            self.record.warn("Failed", f"Error: {error}")
            self._end(run, Exit(128, "StartError", str(error)))
            self._context.wake()

    async def _start(self, choice: Choice, run: Run) -> None:
        await check(self._context, self.spec, choice.action)
        if isinstance(choice.action, Script):
            run.play(choice.action, is_server=self._is_server)
        else:
            await run.start(choice.action)
        self._use(choice, run)
        self.record.create(self._image)
        is_terse = self._context.host.features.since("1.35")
        self.record.note("Started", "Container started" if is_terse else f"Started container {self.record.name}")
        self._supervise(run)

    def _use(self, choice: Choice, run: Run) -> None:
        self._context.host.outcomes.use(choice, self._context.pod)
        if isinstance(choice.action, Script) and choice.action.logs:
            run.log.write(choice.action.logs.encode())

    def _supervise(self, run: Run) -> None:
        is_init, restarts = self.field == "initContainers", self._restarts_after(1)
        self.supervisor = Supervisor(run, self.record, is_init=is_init, restarts=restarts)
        self.supervisor.watch()

    def _refuse(self, choice: Choice, error: CreateError) -> None:
        """A runtime is asked again later. So is a rule that is to fail only so many pulls."""
        host, refusal = self._context.host, error if isinstance(error, Refusal) else Refusal(error.reason, str(error))
        self.record.update(image=self._image)
        refusal.report(self.record)
        if isinstance(choice.action, Script):
            if choice.starts_left and not can_play(choice.action):
                choice.use()
                self._back_off.begin(host.cluster.clock, at_least=2)
        elif refusal is not error:
            self._back_off.begin((host.wall if choice.action.follows_wall_clock else host.cluster).clock, at_least=2)

    def _report_back_off(self) -> None:
        if self.record.exit_code is not None:
            name, pod, pause = self.record.name, self._context.described, format_duration(self._back_off.seconds)
            self.record.wait("CrashLoopBackOff", f"back-off {pause} restarting failed container={name} pod={pod}")
            self.record.warn("BackOff", f"Back-off restarting failed container {name} in pod {pod}")

    def status(self) -> Object:
        if self.supervisor:
            serves = self.role in ("regular", "sidecar")
            self.record.update(started=self.supervisor.has_started, ready=serves and self.supervisor.is_ready)
        elif self.role == "init":
            self.record.update(ready=self.record.exit_code == 0)
        return self.record.status

    def abandon(self) -> None:
        self._back_off.reset()
        if self.supervisor:
            self.supervisor.close()
            self.supervisor = None
