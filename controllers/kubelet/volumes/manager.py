"""Gives containers their files, keeps those current, and removes them with the pod."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from ....containers.runtime import CreateError, Files
from ....registry.catalog.catalog import Catalog
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object
from ....registry.meta.tasks import Spawn
from ....registry.rest.client import Client
from ....registry.rest.informer import InformerFactory
from ...nodes.machines import KUBELET
from ..sources import SOURCES, Lack
from .container_files import ContainerFiles, mounted_volumes
from .contents import Contents, tokens_in
from .folders import Folders, inside
from .pod_volumes import PodVolumes
from .storage import Storage
from .tokens import PodTokens, Wanted

_MAX_ENV_FILE_BYTES = 2**20


class Volumes:
    def __init__(
        self,
        *,
        write_kubeconfig: Callable[[Path, str, str, str], None],
        informer: InformerFactory,
        catalog: Catalog,
        spawn: Spawn,
        authority_pem: str,
    ) -> None:
        self._write_kubeconfig = write_kubeconfig
        self._informer, self._spawn = informer, spawn
        self._client = Client(catalog, KUBELET, "kubelet")
        self._folders = Folders()
        self.storage = Storage(informer, self._folders)
        self._contents = Contents(informer, authority_pem)
        self._pods: dict[str, PodVolumes] = {}  # by uid
        self._runs: defaultdict[str, dict[str, ContainerFiles]] = defaultdict(dict)  # by uid and container
        informer("pods").observers.append(self._pod_changed)
        for resource in SOURCES.values():
            informer(resource).observers.append(self._source_changed)

    async def files(self, pod: Object, container: Object, env: Mapping[str, str]) -> Files:
        """For one run of a container. Raises CreateError."""
        try:
            await self._obtain_tokens(pod, container)
            volumes = self._volumes_of(pod)
            runs = self._runs[pod["metadata"]["uid"]]
            if last := runs.pop(container["name"], None):
                last.remove()
            run = runs[container["name"]] = ContainerFiles(volumes, container, env)
        except Lack as lack:
            raise CreateError(lack.event if lack.volume else lack.message, "CreateContainerConfigError") from None
        except ApiError as error:
            raise CreateError(f"failed to fetch token: {error.message}", "CreateContainerConfigError") from None
        except (OSError, ValueError) as error:  # the latter for a NUL in a path
            raise CreateError(f"failed to set up the container's volumes: {error}") from None
        return Files(run.mounts, lambda: run.root, partial(self._kubeconfig, volumes, run))

    def env_file(self, pod: Object, volume_name: str, path: str) -> str:
        """The text of a plain file in an emptyDir. Raises Lack."""
        volume = next(volume for volume in pod["spec"]["volumes"] if volume["name"] == volume_name)
        with suppress(OSError, ValueError):  # the latter for a NUL in the path
            found = inside(self._volumes_of(pod).path(volume), path)
            if found.is_file() and found.stat().st_size <= _MAX_ENV_FILE_BYTES:
                return found.read_bytes().decode(errors="surrogateescape")
        raise Lack("couldn't parse env file")

    def termination_message(self, pod: Object, container: str) -> str:
        run = self._runs.get(pod["metadata"]["uid"], {}).get(container)
        return run.termination_message() if run else ""

    def close(self) -> None:
        for uid in list(self._pods):
            self._release(uid)
        self._folders.close()

    async def _obtain_tokens(self, pod: Object, container: Object) -> None:
        tokens = self._volumes_of(pod).tokens
        for _, volume in mounted_volumes(pod, container):
            for wanted in tokens_in(volume):
                await tokens.obtain(wanted)
        with suppress(ApiError):  # this one is for a kubeconfig, which the container may never ask for
            await tokens.obtain(Wanted())

    def _volumes_of(self, pod: Object) -> PodVolumes:
        meta = pod["metadata"]
        current, uid = self._informer("pods").get(meta["namespace"], meta["name"]), meta["uid"]
        if current is None or current["metadata"]["uid"] != uid:
            raise CreateError(f'pod "{meta["name"]}" has been deleted')
        if uid not in self._pods:
            tokens = PodTokens(current, self._client, self._spawn, partial(self._refresh, uid))
            self._pods[uid] = PodVolumes(current, self._folders, self.storage, self._contents, tokens)
        return self._pods[uid]

    def _kubeconfig(self, volumes: PodVolumes, run: ContainerFiles) -> Path:
        namespace, account = volumes.pod["metadata"]["namespace"], volumes.pod["spec"].get("serviceAccountName")
        if (token := volumes.tokens.held.get(Wanted())) is None:
            raise CreateError("there is no kubeconfig for this pod, since it has no service account")
        self._write_kubeconfig(path := run.folder / "kubeconfig", token, account, namespace)
        return path

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old is None or (uid := old["metadata"]["uid"]) not in self._pods:
            return
        if new and new["metadata"]["uid"] == uid:
            self._pods[uid].pod = new
            self._refresh(uid)
        else:
            self._release(uid)

    def _source_changed(self, old: Object | None, new: Object | None) -> None:
        meta = (new or old or {})["metadata"]
        for volumes in self._pods.values():
            if volumes.uses(meta["namespace"], meta["name"]):
                volumes.refresh()

    def _refresh(self, uid: str) -> None:
        if uid in self._pods:
            self._pods[uid].refresh()

    def _release(self, uid: str) -> None:
        self._pods.pop(uid).close()
        self._runs.pop(uid, None)
