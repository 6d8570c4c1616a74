"""What one run of a container sees of its pod's volumes."""

import os
import posixpath
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from ....containers.runtime import CreateError, Mount
from ....registry.meta.objects import Object, dig
from ..environment import sub_path
from .contents import shows_objects
from .folders import entered, inside, make_folder, new_folder
from .pod_volumes import PodVolumes

_MAX_MESSAGE_BYTES = 4096


def mounted_volumes(pod: Object, container: Object) -> list[tuple[Object, Object]]:
    """Each of its mounts, with the volume."""
    volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", ())}
    return [(mount, volumes[mount["name"]]) for mount in container.get("volumeMounts", ())]


class ContainerFiles:
    def __init__(self, volumes: PodVolumes, container: Object, env: Mapping[str, str]) -> None:
        """Raises CreateError, Lack or OSError."""
        self._name = container["name"]
        self.folder = volumes.scratch()
        self._message = self.folder / "termination-log"
        self._message.touch()
        self._message.chmod(0o666)
        mounts = [Mount(self._message, _absolute(container.get("terminationMessagePath", "/dev/termination-log")))]
        for mount, volume in mounted_volumes(volumes.pod, container):
            source = volumes.path(volume)
            if part := sub_path(mount, env):
                source = self._part(source, part, volume)
            read_only = (
                shows_objects(volume) or mount.get("readOnly") or dig(volume, "persistentVolumeClaim", "readOnly")
            )
            mounts.append(Mount(source, _absolute(mount["mountPath"]), bool(read_only)))
        self.mounts = sorted(mounts, key=lambda mount: len(PurePosixPath(mount.target).parts))  # the outer ones first

    def _part(self, whole: Path, part: str, volume: Object) -> Path:
        subject = f'for volumeMount "{volume["name"]}" of container "{self._name}"'
        try:
            path = inside(whole, part)
        except OSError:
            raise CreateError(f"failed to prepare subPath {subject}", "CreateContainerConfigError") from None
        try:
            if not path.exists():
                make_folder(path, stat.S_IMODE(whole.stat().st_mode))
        except OSError:
            raise CreateError(f"failed to create subPath directory {subject}", "CreateContainerConfigError") from None
        return self._frozen(path) if shows_objects(volume) else path

    def _frozen(self, path: Path) -> Path:
        """A subPath keeps the files that it started with, though an update removes them from the volume."""
        copy = new_folder(self.folder, "subpath-") / "content"
        if path.is_dir():
            shutil.copytree(path, copy, symlinks=True)
        else:
            shutil.copy(path, copy)
        return copy

    @cached_property
    def root(self) -> Path:
        """A folder with a link at the path of each mount."""
        root = self.folder / "root"
        make_folder(root / "tmp", 0o755)
        for index, mount in enumerate(self.mounts):
            target = PurePosixPath(mount.target)
            around = [outer for outer in self.mounts[:index] if target.is_relative_to(outer.target)]
            folder, base = (around[-1].source, around[-1].target) if around else (root, "/")
            with suppress(OSError):  # the outer volume has something of its own there, which others may use
                _link(folder, target.relative_to(base), mount.source)
        return root

    def termination_message(self) -> str:
        """The end of the file, if the container has left it a plain one."""
        with suppress(OSError):
            if stat.S_ISREG((found := self._message.lstat()).st_mode):
                with self._message.open("rb") as file:
                    file.seek(max(found.st_size - _MAX_MESSAGE_BYTES, 0))
                    return file.read(_MAX_MESSAGE_BYTES).decode(errors="replace")
        return ""

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _absolute(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))


def _link(folder: Path, path: PurePosixPath, source: Path) -> None:
    place = make_folder(inside(folder, str(path.parent)), 0o755) / path.name
    with entered(place.parent) as parent:
        if path.name and place.is_symlink() and not place.exists():  # from a run or a pod that has gone
            os.unlink(place.name, dir_fd=parent)
        elif path.name and place.is_dir() and not place.is_symlink():
            os.rmdir(place.name, dir_fd=parent)
        os.symlink(source, place.name, dir_fd=parent)
