"""A pod in the sandbox: its own network, and a file system for each container."""

import asyncio
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..launcher.client import Command, Launcher
from ..network.fabric import Fabric
from ..runtime import ContainerConfig, CreateError, Mount, PodConfig, RunningContainer, StartError, Stdio
from .bubblewrap import ISOLATION, ROOT_CAPABILITIES, Boxed
from .catalog import Supplier
from .etc import write_etc
from .layout import Layout
from .pause import POD_PROC, start_pause
from .program import Program
from .view import Account, View

_NO_SANDBOX = "CreatePodSandboxError"


class IsolatedPod:
    def __init__(self, pod: PodConfig, supply: Supplier, launcher: Launcher, fabric: Fabric, bubblewrap: str) -> None:
        """Raises CreateError."""
        self._pod, self._supply, self._launcher = pod, supply, launcher
        self._fabric, self._bubblewrap = fabric, bubblewrap
        self._address = _address_of(pod)
        self._containers: set[Boxed] = set()
        self._pause: Boxed | None = None
        try:
            self._namespace = fabric.attach(self._address, pod.sysctls)
        except OSError as error:
            raise CreateError(f"failed to set up the pod's network: {error.strerror}", _NO_SANDBOX) from None
        self._folder = Path(tempfile.mkdtemp(prefix="pod-", dir=launcher.scratch))
        (self._folder / "shm").mkdir()
        self._etc = write_etc(pod, self._folder)
        self._is_open = True

    async def start(self, config: ContainerConfig, stdio: Stdio) -> RunningContainer:
        program = await self._supply(config.image)
        volumes = (await config.files()).mounts
        await self._share_processes()
        if not self._is_open:
            raise CreateError("the pod has been stopped")
        folder = Path(tempfile.mkdtemp(prefix="container-", dir=self._folder))
        try:
            container = self._launch(program, config, volumes, stdio, folder)
        except BaseException:
            shutil.rmtree(folder)
            raise
        container.serves_exec = not program.is_command
        self._containers.add(container)
        container.exited.add_done_callback(lambda _: self._forget(container, folder))
        await container.set_up()
        return container

    async def _share_processes(self) -> None:
        if self._pod.shares_processes and self._is_open and not (self._pause and self._pause.is_running):
            self._pause = start_pause(self._launcher, self._bubblewrap, self._namespace)
            self._containers.add(self._pause)
            await self._pause.set_up()

    async def dial(self, port: int, *, loopback: bool = False) -> socket.socket:
        return await self._fabric.connect(self._address, ("127.0.0.1" if loopback else self._address, port))

    async def close(self) -> None:
        await asyncio.gather(*(container.abandon() for container in self._containers))
        if self._is_open:
            self._is_open = False
            self._fabric.detach(self._address)
            shutil.rmtree(self._folder, ignore_errors=True)

    def _forget(self, container: Boxed, folder: Path) -> None:
        self._containers.discard(container)
        shutil.rmtree(folder, ignore_errors=True)

    def _launch(
        self, program: Program, config: ContainerConfig, volumes: Sequence[Mount], stdio: Stdio, folder: Path
    ) -> Boxed:
        argv, working_dir = program.argv(config), program.folder(config)
        with _failing_to_start(), ExitStack() as opened:
            account = _account(program, config)
            view = View(program.root, [*self._own_mounts(program, config, account, folder), *volumes])
            # The host's home would lead clients to the user's own kubeconfig.
            home = "/" if program.is_command else account.home or "/"
            env = program.environment(config, self._pod.hostname, home, stdio.tty)
            view.executable(argv[0], working_dir, env["PATH"])
            layout, among = Layout(view, folder / "skeleton", opened), self._pause.first if self._pause else 0
            place, proc = view.resolve(working_dir), POD_PROC if among else ""
            guard = layout.guard(self._bubblewrap, place, proc)
            files = layout.options(place, config.security.read_only_root, proc)
            bubblewrap = [*guard, self._bubblewrap, *self._isolation(program, account), *files]
            command = Command(argv, env, working_dir, self._namespace, among=among)
            return Boxed(self._launcher, bubblewrap, command, stdio)

    def _own_mounts(self, program: Program, config: ContainerConfig, account: Account, folder: Path) -> Iterator[Mount]:
        etc = [*self._etc, *(_own_passwd(account, folder) if program.is_command else ())]
        yield from (mount._replace(read_only=config.security.read_only_root) for mount in etc)
        yield Mount(self._folder / "shm", "/dev/shm")

    def _isolation(self, program: Program, account: Account) -> Iterator[str]:
        yield from (*ISOLATION, "--uid", str(account.uid), "--gid", str(account.gid), "--hostname", self._pod.hostname)
        for name in () if account.uid else ROOT_CAPABILITIES:
            yield from ("--cap-add", f"CAP_{name}")
        # Process 1 ignores a SIGTERM that it does not handle. An image is made for that, and a command may not be.
        if not self._pause:
            yield from ("--unshare-pid",) if program.is_command else ("--unshare-pid", "--as-pid-1")


@contextmanager
def _failing_to_start() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise StartError(f"error mounting the container's files: {error}") from None


def _address_of(pod: PodConfig) -> str:
    if address := next((address for address in pod.addresses if ":" not in address), None):
        return address
    raise CreateError("kubesim's pod network needs an IPv4 address", _NO_SANDBOX)


def _account(program: Program, config: ContainerConfig) -> Account:
    usual = program.user or (f"{os.getuid()}:{os.getgid()}" if program.is_command else "0")
    account = View(program.root).account(usual if config.security.user is None else str(config.security.user))
    return account if config.security.group is None else account._replace(gid=config.security.group)


def _own_passwd(account: Account, folder: Path) -> Iterator[Mount]:
    """The image that a command stands for would know its user, and many programs ask for the name."""
    if account.home is None:
        line = f"container:x:{account.uid}:{account.gid}::/:/bin/sh\n"
        (folder / "passwd").write_text(line + View(None).text("/etc/passwd"))
        yield Mount(folder / "passwd", "/etc/passwd")
