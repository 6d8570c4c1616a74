"""The folders that hold a cluster's volumes. None is named after anything that a request can choose."""

import errno
import os
from collections.abc import Hashable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

_MEMORY = Path("/dev/shm")


class Folders:
    def __init__(self) -> None:
        self._made: dict[Hashable, TemporaryDirectory[str]] = {}

    def get(self, key: Hashable, *, in_memory: bool = False) -> Path:
        """Only kubesim's user can enter it, whatever the modes of what is inside."""
        if key not in self._made:
            parent = _MEMORY if in_memory and _MEMORY.is_dir() else None
            self._made[key] = TemporaryDirectory(prefix="kubesim-", dir=parent, ignore_cleanup_errors=True)
        return Path(self._made[key].name).resolve()

    def remove(self, key: Hashable) -> None:
        if folder := self._made.pop(key, None):
            folder.cleanup()

    def close(self) -> None:
        for key in list(self._made):
            self.remove(key)


def new_folder(parent: Path, prefix: str) -> Path:
    return Path(mkdtemp(prefix=prefix, dir=parent))


def make_folder(path: Path, mode: int) -> Path:
    """With its parents, whatever the umask. One that exists keeps its mode."""
    if not path.is_dir():
        make_folder(path.parent, mode)
        path.mkdir()
        path.chmod(mode)
    return path


def inside(folder: Path, path: str) -> Path:
    """Where `path` is in the folder. Containers write in volumes, so raises OSError if a link of theirs leads out."""
    found = Path(os.path.realpath(folder / path.lstrip("/")))
    if not found.is_relative_to(folder):
        raise OSError(errno.EXDEV, "a link leads out of the volume", path)
    return found
