"""One pod's volumes. Each is set up when a container first mounts it."""

import logging
import stat
from contextlib import suppress
from pathlib import Path

from ....containers.runtime import CreateError
from ....registry.meta.objects import Object, dig
from ..sources import Lack, name_in, projections_of, reference_in
from .atomic_writer import AtomicWriter
from .contents import Contents, has_fs_group, shows_objects
from .folders import Folders, make_folder, new_folder
from .storage import Storage
from .tokens import PodTokens

_logger = logging.getLogger("kubesim")


class PodVolumes:
    def __init__(self, pod: Object, folders: Folders, storage: Storage, contents: Contents, tokens: PodTokens) -> None:
        self.pod = pod  # kept current
        self.tokens = tokens
        self._folders, self._storage, self._contents = folders, storage, contents
        self._keys = {in_memory: ("pod", pod["metadata"]["uid"], in_memory) for in_memory in (False, True)}
        self._group_bit = stat.S_ISGID if has_fs_group(pod) else 0
        self._paths: dict[str, Path] = {}
        self._writers: list[tuple[Object, AtomicWriter]] = []

    def scratch(self, *, in_memory: bool = False) -> Path:
        """A new folder, which goes with the pod."""
        return new_folder(self._folders.get(self._keys[in_memory], in_memory=in_memory), "")

    def path(self, volume: Object) -> Path:
        """Raises CreateError, Lack or OSError."""
        if "hostPath" in volume:  # found anew each time, since any pod on the node may have changed the way there
            return self._storage.host_path(self.pod, volume["hostPath"])
        if claim := _claim_name(self.pod, volume):
            return self._storage.claimed(self.pod, claim, 0o777 | self._group_bit)
        if volume["name"] not in self._paths:
            self._paths[volume["name"]] = self._set_up(volume)
        return self._paths[volume["name"]]

    def _set_up(self, volume: Object) -> Path:
        if not shows_objects(volume) and "emptyDir" not in volume:
            kind = next(field for field in volume if field != "name")
            raise CreateError(f'kubesim cannot mount volume "{volume["name"]}": it has no {kind} volumes')
        in_memory = dig(volume, "emptyDir", "medium") == "Memory" or "secret" in volume or "projected" in volume
        folder = make_folder(self.scratch(in_memory=in_memory) / "volume", 0o777 | self._group_bit)
        if shows_objects(volume):
            writer = AtomicWriter(folder, 0o755 | self._group_bit)
            writer.write(self._contents.of(self.pod, volume, self.tokens.held))
            self._writers.append((volume, writer))
        return folder

    def uses(self, namespace: str, name: str) -> bool:
        """Whether a volume shows a ConfigMap or a Secret of this name."""
        references = (reference_in(part) for volume, _ in self._writers for part in projections_of(volume))
        names = (name_in(found[1]) for found in references if found)
        return namespace == self.pod["metadata"]["namespace"] and name in names

    def refresh(self) -> None:
        """A volume keeps its last files while something that it needs is missing."""
        for volume, writer in self._writers:
            try:
                with suppress(Lack):
                    writer.write(self._contents.of(self.pod, volume, self.tokens.held))
            except OSError as error:
                _logger.error("cannot update volume %s of %s: %s", volume["name"], self.pod["metadata"]["name"], error)

    def close(self) -> None:
        self.tokens.close()
        self._writers.clear()
        for key in self._keys.values():
            self._folders.remove(key)


def _claim_name(pod: Object, volume: Object) -> str | None:
    if "ephemeral" in volume:
        return f"{pod['metadata']['name']}-{volume['name']}"
    name: str | None = dig(volume, "persistentVolumeClaim", "claimName")
    return name
