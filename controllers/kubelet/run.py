"""One run of a container, whatever its runtime: its process, its files and its streams."""

from collections.abc import Sequence
from functools import cached_property, partial

from ...containers.runtime import (
    ContainerConfig,
    CreateError,
    Files,
    Process,
    RunningContainer,
    Runtime,
    StartError,
    Stdio,
)
from ...containers.script import TERMINATED, Script, ScriptedContainer
from ...registry.helpers.containers import all_containers
from ...registry.kinds.core.container_logs import RunLog
from ...registry.meta.objects import Object
from .attach import Console
from .configs import container_config
from .environment import environment_of
from .pod_context import PodContext
from .record import Exit
from .sources import Lack

_LOG_TAIL = (80, 2048)  # lines and bytes, for FallbackToLogsOnError
_MAX_MESSAGES = 12 * 1024  # bytes of termination messages, which the containers of a pod share equally


class Run:
    """Begin it with `play` or `start`."""

    process: RunningContainer

    def __init__(self, context: PodContext, spec: Object, restart_count: int) -> None:
        self.context, self.spec = context, spec
        self.pace = context.host.cluster
        self.began = self.pace.clock.now()
        self.scripted: ScriptedContainer | None = None
        self._restart_count = restart_count
        self._files: Files | None = None
        self._execs: list[Process] = []

    def play(self, script: Script, *, is_server: bool, age: float = 0) -> None:
        """A server ends well when it is told to. A task that is cut short has failed."""
        call_later = partial(self.context.call_later, self.pace)
        self.process = self.scripted = ScriptedContainer(script, call_later, 0 if is_server else TERMINATED, age)
        self.began -= age

    async def start(self, runtime: Runtime) -> None:
        """Raises Lack, CreateError or StartError."""
        config, sandbox = self.config, await self.context.sandbox_of(runtime)
        self.process = await sandbox.start(config, self.console.stdio)
        self.process.exited.add_done_callback(lambda _: self.context.wake())
        if runtime.follows_wall_clock:
            self.pace = self.context.host.wall
        self.began = self.pace.clock.now()

    @property
    def age(self) -> float:
        return self.pace.clock.now() - self.began

    @property
    def has_exited(self) -> bool:
        return self.process.exited.done()

    @cached_property
    def log(self) -> RunLog:
        return self.context.host.pod_logs.run(self.context.pod, self.spec["name"], self._restart_count)

    @cached_property
    def console(self) -> Console:
        return Console(self.spec, self.log)

    @cached_property
    def config(self) -> ContainerConfig:
        """A script needs none until there is an exec in it. Raises Lack."""
        pod = self.context.addressed_pod
        env = environment_of(self.context.host.informer, pod, self.spec, self._read_env_file)
        return container_config(pod, self.spec, env, self._mount)

    def _read_env_file(self, volume: str, path: str) -> str:
        return self.context.host.volumes().env_file(self.context.pod, volume, path)

    async def _mount(self) -> Files:
        if self._files is None:
            pod = self.context.addressed_pod
            self._files = await self.context.host.volumes().files(pod, self.spec, self.config.env)
        return self._files

    def may_exec(self, argv: Sequence[str]) -> bool:
        return not self.scripted or bool(self.context.host.outcomes.exec_handler(self.context.pod, self.spec, argv))

    async def exec(self, argv: Sequence[str], stdio: Stdio) -> Process:
        """Raises ExecNotServed or StartError."""
        handler = self.context.host.outcomes.exec_handler(self.context.pod, self.spec, argv)
        try:
            process = await (handler(self.config, argv, stdio) if handler else self.process.exec(argv, stdio))
        except (Lack, CreateError) as error:
            raise StartError(str(error)) from None
        self._execs.append(process)
        process.exited.add_done_callback(lambda _: self._execs.remove(process))
        return process

    def close(self) -> None:
        """Whatever runs in a container ends with it."""
        for process in (*self._execs, self.process):
            if not process.exited.done():
                process.kill()

    def ending(self) -> Exit:
        """Once it has exited."""
        code, scripted = self.process.exited.result(), self.scripted
        script = scripted.script if scripted and not scripted.was_signalled else None
        reason = "OOMKilled" if script and script.outcome == "OOMKilled" else "Error" if code else "Completed"
        if message := (script and script.message) or self._termination_message(code):
            share = _MAX_MESSAGES // len(all_containers(self.context.pod["spec"]))
            message = message.encode()[:share].decode(errors="ignore")
        return Exit(code, reason, message)

    def _termination_message(self, code: int) -> str:
        written = self._files and self.context.host.volumes().termination_message(self.context.pod, self.spec["name"])
        if not written and code and self.spec.get("terminationMessagePolicy") == "FallbackToLogsOnError":
            return self.log.tail(*_LOG_TAIL)
        return written or ""
