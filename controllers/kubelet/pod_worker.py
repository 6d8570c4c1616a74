"""One pod on its node: the order in which its containers start and stop, and the phase that follows from them."""

from ...registry.gocompat.times import parse_time
from ...registry.meta.objects import Object
from ..runtime.owners import is_leaving
from .container import Container
from .needs import volume_lack
from .pod_context import Note, PodContext

STATUS_FIELDS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
DEADLINE_EXCEEDED = {
    "reason": "DeadlineExceeded",
    "message": "Pod was active on the node longer than the specified deadline",
}


def reports_of(pod: Object) -> list[list[Object] | None]:
    return [pod["status"].get(field) for field in STATUS_FIELDS.values()]


class PodWorker:
    """Each sync calls `update`, and then `step` for as long as it returns True."""

    def __init__(self, context: PodContext) -> None:
        self.context = context
        self.uid: str = context.pod["metadata"]["uid"]
        self.reported = reports_of(context.pod)  # as this worker found them or wrote them
        self.by_name: dict[str, Container] = {}
        self.is_stopping = self.is_overdue = self.is_restarting = False
        self.resources: Object | None = context.pod["spec"].get("resources")  # the pod's own, as the node granted them
        self.resize_conditions: dict[str, Object] = {}
        self._follow_spec()
        self.init, self.regular = self.containers("initContainers"), self.containers("containers")
        self.has_volumes = any(container.record.has_run for container in self.by_name.values())
        self.start_time: str = context.pod["status"].get("startTime") or context.host.cluster.clock.timestamp()
        self._mount_failure = ""
        self._passed = self._init_progress()  # how many init containers no longer hold up the next

    def containers(self, field: str) -> list[Container]:
        return [container for container in self.by_name.values() if container.field == field]

    def _follow_spec(self) -> None:
        pod = self.context.pod
        for field, status_field in STATUS_FIELDS.items():
            for spec in pod["spec"].get(field, ()):
                if known := self.by_name.get(spec["name"]):
                    known.spec = spec
                else:
                    reports = (
                        report for report in pod["status"].get(status_field, ()) if report["name"] == spec["name"]
                    )
                    self.by_name[spec["name"]] = Container(self.context, field, spec, next(reports, None))

    def _init_progress(self) -> int:
        """Volumes do not outlast the processes, so whatever filled them runs again, as after a node's reboot."""
        if any(container.was_lost for container in self.by_name.values()):
            for container in self.init:
                container.is_done &= container.is_scripted
            return 0
        have_run = [container.record.has_run for container in (*self.init, *self.regular)]
        return min(max((index for index, has_run in enumerate(have_run) if has_run), default=0), len(self.init))

    @property
    def deadline(self) -> float | None:
        seconds = self.context.pod["spec"].get("activeDeadlineSeconds")
        return parse_time(self.start_time) + seconds if seconds else None

    def update(self, pod: Object, node: Object) -> None:
        self.context.pod, self.context.node, self.is_restarting = pod, node, False
        self._follow_spec()
        if not self.is_stopping and (deadline := self.deadline) and deadline <= self.context.host.cluster.clock.now():
            self.is_overdue = True
            self.context.notes.append(Note(False, *DEADLINE_EXCEEDED.values()))
        self.is_stopping |= self.is_overdue or is_leaving(pod)
        for container in () if self.is_stopping else self.by_name.values():
            container.review()

    def mount_volumes(self) -> bool:
        """Whether they are there."""
        if not self.has_volumes and not self.is_stopping and not self.context.awaits_attachment():
            lack = volume_lack(self.context.host.informer, self.context.pod)
            self.has_volumes = lack is None
            if lack:
                self.context.wait_for(lack)
                if lack.event != self._mount_failure:
                    self.context.notes.append(Note(True, "FailedMount", lack.event))
                    self._mount_failure = lack.event
        return self.has_volumes

    async def step(self) -> bool:
        """Whether a container has ended since, which takes another step."""
        for container in self.by_name.values():
            if container.has_exited:
                is_final = container.role == "regular" and all(other.decides_for_pod for other in self.regular)
                container.reap(is_final=is_final)
        if not self.is_stopping and any(container.restarts_all for container in self.by_name.values()):
            self._restart_all()
        self.is_stopping |= self._is_work_over()
        if self.is_stopping:
            self._stop()
        elif self.has_volumes and not self.is_restarting:
            self._watch()
            await self._start()
        return any(container.has_exited for container in self.by_name.values())

    def _restart_all(self) -> None:
        """Init containers run again too. That waits for the next sync, so that the status shows the restart."""
        for container in (*self.init, *self.regular):
            container.reset()
        self.is_restarting, self._passed = True, 0
        self.context.wake()

    def _is_work_over(self) -> bool:
        has_failed_init = any(container.is_done and container.record.exit_code for container in self.init)
        return has_failed_init or all(container.is_done for container in self.regular)

    def _watch(self) -> None:
        for container in self.by_name.values():
            if container.supervisor:
                container.supervisor.watch()
                container.supervisor.press()

    async def _start(self) -> None:
        if await self._start_init():
            for container in self.regular:
                await container.start()
                if container.supervisor and container.supervisor.is_in_hook:
                    break
        for container in self.containers("ephemeralContainers"):
            await container.start()

    async def _start_init(self) -> bool:
        """Whether the pod is initialized. A sidecar that has been passed holds nothing up when it restarts."""
        for index, container in enumerate(self.init):
            await container.start()
            if index == self._passed:
                is_up = container.supervisor and container.supervisor.has_started and not container.has_exited
                if not (is_up if container.role == "sidecar" else container.is_done and not container.record.exit_code):
                    return False
                self._passed += 1
        return True

    def _stop(self) -> None:
        """All are told at once. Sidecars are signalled after the others have ended, the last one first."""
        grace = self.context.pod["metadata"].get("deletionGracePeriodSeconds")
        running = {container: container.supervisor for container in self.by_name.values() if container.supervisor}
        needed = [container for container in running if container.role not in ("sidecar", "ephemeral")]
        next_to_go = needed or [container for container in running if container.role == "sidecar"][-1:]
        for container, supervisor in running.items():
            supervisor.stop(f"Stopping container {container.record.name}", grace)
            supervisor.press(is_its_turn=container in next_to_go or container.role == "ephemeral")
        if not running:
            self._write_off()

    def _write_off(self) -> None:
        """A container that was waiting when the pod ended is not waiting any more."""
        for container in self.by_name.values():
            if container.record.exit_code is None and container.record.has_run:
                container.record.rest()
            elif container.record.exit_code is None and container.role == "regular" and self.is_initialized:
                container.record.give_up()

    @property
    def is_initialized(self) -> bool:
        return self._passed == len(self.init)

    @property
    def unfinished_init(self) -> list[Container]:
        return self.init[self._passed :]

    @property
    def has_finished(self) -> bool:
        return self.is_stopping and not any(container.supervisor for container in self.by_name.values())

    @property
    def phase(self) -> str:
        if self.has_finished:
            has_succeeded = not self.is_overdue and all(container.record.exit_code == 0 for container in self.regular)
            return "Succeeded" if has_succeeded else "Failed"
        return "Running" if all(container.record.has_run for container in self.regular) else "Pending"

    async def close(self) -> None:
        """Kill what still runs."""
        for container in self.by_name.values():
            container.abandon()
        await self.context.close()
