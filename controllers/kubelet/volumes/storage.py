"""Volumes whose data outlives a pod: claims, and paths on the simulated node."""

import os
from contextlib import suppress
from pathlib import Path

from ....containers.runtime import CreateError
from ....registry.meta.objects import Object
from ....registry.rest.informer import InformerFactory
from .folders import Folders, empty, entered, inside, make_folder

_FILE_TYPES = ("File", "FileOrCreate")
_SPECIAL_TYPES = {"Socket": "socket file", "CharDevice": "character device", "BlockDevice": "block device"}


class Storage:
    def __init__(self, informer: InformerFactory, folders: Folders) -> None:
        self._informer = informer
        self._folders = folders
        informer("persistentvolumes").observers.append(self._volume_changed)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        if old and (new is None or new["metadata"]["uid"] != old["metadata"]["uid"]):
            self._folders.remove(("data", old["metadata"]["uid"]))

    def claimed(self, pod: Object, claim_name: str, mode: int) -> Path:
        """The data is its PersistentVolume's, or the claim's own while nothing has bound it."""
        claim = self._informer("persistentvolumeclaims").get(pod["metadata"]["namespace"], claim_name)
        if claim is None:
            raise CreateError(f'persistentvolumeclaims "{claim_name}" not found')
        volume = self._informer("persistentvolumes").get("", claim["spec"].get("volumeName", "")) or claim
        if on_node := volume["spec"].get("hostPath") or volume["spec"].get("local"):
            return self.host_path(pod, on_node)
        return make_folder(self._folders.get(("data", volume["metadata"]["uid"])) / "data", mode)

    def clone(self, original: Object, copy: Object) -> None:
        """The data of one PersistentVolume to another."""
        self._folders.copy(("data", original["metadata"]["uid"]), ("data", copy["metadata"]["uid"]))

    def scrub(self, volume: Object, recycler: Object) -> None:
        """A path is emptied only on the node of the recycler pod."""
        self._folders.remove(("data", volume["metadata"]["uid"]))
        if "hostPath" in volume["spec"] and "nodeName" in recycler["spec"]:
            with suppress(OSError):
                empty(inside(self._node_root(recycler["spec"]["nodeName"]), volume["spec"]["hostPath"]["path"]))

    def host_path(self, pod: Object, source: Object) -> Path:
        """A node starts all but empty, so what a real one might have had at that path is made."""
        node = self._node_root(pod["spec"]["nodeName"])
        path, wanted = inside(node, source["path"]), source.get("type", "")
        if not path.exists() and wanted not in _SPECIAL_TYPES:
            _make(path, wanted)
        if wanted and not _is(path, wanted):
            what = _SPECIAL_TYPES.get(wanted) or wanted.removesuffix("OrCreate").lower()
            raise CreateError(f"hostPath type check failed: {source['path']} is not a {what}")
        return path

    def _node_root(self, name: str) -> Path:
        root = self._folders.get(("node", name)) / "root"
        if not root.exists():
            etc = make_folder(make_folder(root, 0o755) / "etc", 0o755)
            make_folder(root / "tmp", 0o1777)
            (etc / "hostname").write_text(f"{name}\n")
            (etc / "hosts").write_text(f"127.0.0.1\tlocalhost {name}\n")
        return root


def _make(path: Path, wanted: str) -> None:
    if wanted in _FILE_TYPES:
        with entered(make_folder(path.parent, 0o755)) as folder:
            os.close(os.open(path.name, os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder))
    else:
        make_folder(path, 0o755)


def _is(path: Path, wanted: str) -> bool:
    if wanted in _SPECIAL_TYPES:
        return wanted == "Socket" and path.is_socket()
    return path.is_file() if wanted in _FILE_TYPES else path.is_dir()
