"""A pod without a sandbox: its programs have the host's files and the host's network."""

import asyncio
import socket
from collections.abc import Sequence

from ..launcher.client import Command, Launcher
from ..network.fabric import connect
from ..runtime import ContainerConfig, CreateError, ExecNotServed, Files, PodConfig, Process, RunningContainer, Stdio
from .catalog import Supplier
from .ports import is_free, is_served_by
from .process import Child
from .program import Program
from .view import View

# With these, a client would look for a token where there is none, and not use KUBECONFIG.
_IN_CLUSTER = ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT")


class _Exposed(Child):
    async def exec(self, argv: Sequence[str], stdio: Stdio) -> Process:
        raise ExecNotServed("without a sandbox, no command is run in a program")


class ExposedPod:
    def __init__(self, pod: PodConfig, supply: Supplier, launcher: Launcher, claims: dict[int, str]) -> None:
        """`claims` is shared by all pods: the ports that running containers have declared, and whose they are."""
        self._pod, self._supply, self._launcher, self._claims = pod, supply, launcher, claims
        self._containers: set[_Exposed] = set()

    async def start(self, config: ContainerConfig, stdio: Stdio) -> RunningContainer:
        command = self._command(await self._supply(config.image), config, await config.files(), stdio)
        ports = [port for port in config.ports if self._must_claim(port)]
        container = _Exposed(self._launcher, command, stdio)
        self._containers.add(container)
        self._claims |= dict.fromkeys(ports, self._name)
        container.exited.add_done_callback(lambda _: self._forget(container, ports))
        return container

    async def dial(self, port: int, *, loopback: bool = False) -> socket.socket:
        """Whoever may create a pod chooses the port, and must not reach the host's other servers through it."""
        leaders = [container.pid for container in self._containers]
        if not leaders or not is_served_by(port, leaders):
            raise ConnectionRefusedError(f"no program of the pod listens on port {port}")
        return await connect(socket.socket(), ("127.0.0.1", port))

    async def close(self) -> None:
        await asyncio.gather(*(container.abandon() for container in self._containers))

    @property
    def _name(self) -> str:
        return f"{self._pod.namespace}/{self._pod.name}"

    def _must_claim(self, port: int) -> bool:
        holder = self._claims.get(port)
        if holder != self._name and (holder or not is_free(port)):
            by = f"the pod {holder}" if holder else "another process"
            raise CreateError(f"port {port} is taken by {by}: without a sandbox, programs share the host's ports")
        return holder is None

    def _forget(self, container: _Exposed, ports: list[int]) -> None:
        self._containers.discard(container)
        for port in ports:
            self._claims.pop(port, None)

    def _command(self, program: Program, config: ContainerConfig, files: Files, stdio: Stdio) -> Command:
        home = str(files.root())
        env = program.environment(config, self._pod.hostname, home, stdio.tty)
        env = {name: value for name, value in env.items() if name not in _IN_CLUSTER}
        env |= {"KUBECONFIG": str(files.kubeconfig()), "KUBESIM_ROOT": home}
        name, *arguments = program.argv(config)
        if program.is_command:
            return Command([name, *arguments], env, program.folder(config))
        if config.command or (config.args and not program.entrypoint):
            raise CreateError("without a sandbox, kubesim does not run a pod's own command")
        # Where the entrypoint is found is not for the pod to say.
        entrypoint = View(program.root).executable(name, program.working_dir, program.search_path)
        return Command([str(entrypoint), *arguments], env, home)
