"""The flags that `serve`, `run` and `check` share, and the cluster that they describe."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ..registry.catalog.settings import DEFAULT_MAX_OBJECTS, DEFAULT_SERVICE_RANGE
from ..server.settings import ClusterSettings, gate_switches, pairs, switches, words
from .console import CommandError, Repeated, Switch, tell

if TYPE_CHECKING:
    from ..server.instance import Instance


@Parameter(name="*")
@dataclass(kw_only=True)
class ClusterFlags:
    """How to run the cluster.

    Parameters
    ----------
    kubernetes_version
        1.33, 1.34, 1.35 or 1.36. The default is 1.34, or that of the file in --data.
    feature_gates
        Feature gates to switch, such as ImageVolume=true,WatchList=false.
    port
        The port to listen on. 0 takes any free one or, with --data, the last one.
    bind_address
        The address to listen on.
    kubeconfig
        Where to write the admin's kubeconfig, once the server is ready. Without it, a temporary file.
    data
        Keep the cluster in this SQLite file instead of in memory.
    load
        Apply this file, folder or kustomization at the start. May be repeated.
    imports
        Start from this dump of a real cluster, a file or a folder. May be repeated.
    controllers
        all, none, a list such as deployment,replicaset, or all,-kubelet.
    nodes
        How many nodes to simulate. The default is 1, or 0 without the kubelet.
    default_outcome
        What the containers do that no rule is about, such as Running, so that a Job waits.
    default_usage
        What every pod uses, such as cpu=10m,memory=32Mi.
    max_objects
        Refuse to create more objects than this, since all are held in memory.
    profile
        kind: have the node, the system pods and the admin of a kind cluster.
    service_cluster_ip_range
        Where Services get their addresses: one range, or an IPv4 and an IPv6 range.
    enable_admission_plugins
        Admission plugins to add to the default ones, with commas between.
    disable_admission_plugins
        Admission plugins to turn off, with commas between.
    runtime_config
        API versions to serve besides the default ones, such as autoscaling/v2beta2=true.
    service
        NAMESPACE/NAME=URL: where the Service of a webhook or an APIService really listens. May be repeated.
    unmapped_webhooks
        allow: skip, with a warning, a webhook whose Service has nothing behind it. fail: it fails, as on a cluster.
    program
        IMAGE=COMMAND: run this command for the containers of that image. May be repeated.
    programs
        A file of programs, with root folders and image archives. May be repeated.
    sandbox
        auto: run programs in bubblewrap if it is there. on: insist on it. off: never.
    trace
        Record from the start, for `kubesim trace` and `kubesim ui`.
    """

    kubernetes_version: str = ""
    feature_gates: Repeated = ()
    port: int = 0
    bind_address: str = "127.0.0.1"
    kubeconfig: Path | None = None
    data: Path | None = None
    load: Annotated[Repeated, Parameter(allow_leading_hyphen=True)] = ()
    imports: Annotated[Repeated, Parameter(name="--import", allow_leading_hyphen=True)] = ()
    controllers: Annotated[str, Parameter(allow_leading_hyphen=True)] = "all"
    nodes: int | None = None
    default_outcome: str | None = None
    default_usage: Repeated = ()
    profile: str = ""
    max_objects: int = DEFAULT_MAX_OBJECTS
    service_cluster_ip_range: str = DEFAULT_SERVICE_RANGE
    enable_admission_plugins: Repeated = ()
    disable_admission_plugins: Repeated = ()
    runtime_config: Repeated = ()
    service: Repeated = ()
    unmapped_webhooks: str | None = None
    program: Repeated = ()
    programs: Repeated = ()
    sandbox: str = "auto"
    trace: Switch = False

    def settings(self) -> ClusterSettings:
        return ClusterSettings(
            kubernetes_version=self.kubernetes_version,
            feature_gates=gate_switches(self.feature_gates),
            port=self.port,
            bind_address=self.bind_address,
            data=self.data,
            controllers=self.controllers,
            nodes=self.nodes,
            default_outcome=self.default_outcome,
            default_usage=pairs(self.default_usage),
            profile=self.profile,
            max_objects=self.max_objects,
            service_cluster_ip_range=self.service_cluster_ip_range,
            enable_admission_plugins=words(self.enable_admission_plugins),
            disable_admission_plugins=words(self.disable_admission_plugins),
            runtime_config=switches(self.runtime_config),
            services=dict(mapping.partition("=")[::2] for mapping in self.service),
            programs=dict(mapping.partition("=")[::2] for mapping in self.program),
            program_files=tuple(map(Path, self.programs)),
            sandbox=self.sandbox,
            trace=self.trace,
            imports=tuple(map(Path, self.imports)),
            unmapped_webhooks=self.unmapped_webhooks or "fail",
        )


@asynccontextmanager
async def running(
    flags: ClusterFlags, settings: ClusterSettings | None = None, manager: str = "kubesim"
) -> AsyncIterator[tuple["Instance", Path]]:
    """A cluster that is ready and has its manifests, and the path of its kubeconfig."""
    from ..server.instance import Instance

    instance = Instance(settings or flags.settings())
    async with AsyncExitStack() as cleanup:
        await instance.start()
        cleanup.push_async_callback(instance.stop)
        for line in instance.not_imported:
            tell(f"warning: {line}")
        if flags.load:
            await _load(instance, flags.load, manager)
        path = flags.kubeconfig or Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kubesim-")), "kubeconfig"
        )
        try:
            instance.write_kubeconfig(path)
        except OSError as error:
            raise CommandError(f"cannot write the kubeconfig {path}: {error.strerror}") from None
        yield instance, path.absolute()


async def _load(instance: "Instance", sources: tuple[str, ...], manager: str) -> None:
    from ..manifests.loader import load
    from ..registry.meta.errors import ApiError
    from ..server.applying import apply_all

    for source in sources:
        objects = load([source])
        if len(objects) >= 100:
            tell(f"applying {len(objects)} objects from {source}")
        try:
            await apply_all(instance, objects, manager=manager, force=True)
        except ApiError as error:
            raise CommandError(f"{source}: {' '.join(getattr(error, '__notes__', ()))}: {error}") from None
