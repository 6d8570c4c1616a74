"""The folders that hold a cluster's volumes. None is named after anything that a request can choose."""

import errno
import os
import shutil
import stat
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

_MEMORY = Path("/dev/shm")
_REAL_FOLDER = os.O_DIRECTORY | os.O_NOFOLLOW
_PASSING = _REAL_FOLDER | getattr(os, "O_PATH", os.O_RDONLY)


class Folders:
    def __init__(self) -> None:
        self._made: dict[Hashable, TemporaryDirectory[str]] = {}

    def get(self, key: Hashable, *, in_memory: bool = False) -> Path:
        """Only kubesim's user can enter it, whatever the modes of what is inside."""
        if key not in self._made:
            parent = _MEMORY if in_memory and _MEMORY.is_dir() else None
            self._made[key] = TemporaryDirectory(prefix="kubesim-", dir=parent, ignore_cleanup_errors=True)
        return Path(self._made[key].name).resolve()

    def copy(self, key: Hashable, new_key: Hashable) -> None:
        """Containers write there meanwhile, so it goes by descriptors and follows no link."""
        for folder, subfolders, files, descriptor in os.fwalk(self.get(key)) if key in self._made else ():
            target = self.get(new_key) / Path(folder).relative_to(self.get(key))
            for name in (*subfolders, *files):
                with suppress(FileNotFoundError):
                    _copy_entry(descriptor, name, target / name)

    def remove(self, key: Hashable) -> None:
        if folder := self._made.pop(key, None):
            folder.cleanup()

    def close(self) -> None:
        for key in list(self._made):
            self.remove(key)


def _copy_entry(folder: int, name: str, target: Path) -> None:
    mode = os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode
    if target.parent.resolve() != target.parent:  # it was a link a moment ago, and was copied as one
        return
    if stat.S_ISLNK(mode):
        target.symlink_to(os.readlink(name, dir_fd=folder))
    elif stat.S_ISDIR(mode):
        make_folder(target, stat.S_IMODE(mode) | stat.S_IRWXU)
    elif stat.S_ISREG(mode):
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        with open(descriptor, "rb") as original, target.open("xb") as copy:
            shutil.copyfileobj(original, copy)
        target.chmod(mode & 0o777)


def new_folder(parent: Path, prefix: str) -> Path:
    return Path(mkdtemp(prefix=prefix, dir=parent))


def make_folder(path: Path, mode: int) -> Path:
    """With its parents, whatever the umask. One that exists keeps its mode."""
    if not path.is_dir():
        make_folder(path.parent, mode)
        with entered(path.parent) as parent:
            os.mkdir(path.name, dir_fd=parent)
            made = os.open(path.name, _REAL_FOLDER, dir_fd=parent)
        try:
            os.fchmod(made, mode)
        finally:
            os.close(made)
    return path


def empty(folder: Path) -> None:
    """By descriptors, following no link."""
    with entered(folder) as descriptor:
        for _, subfolders, files, inner in os.fwalk(topdown=False, dir_fd=descriptor):
            for name in (*subfolders, *files):
                is_folder = stat.S_ISDIR(os.stat(name, dir_fd=inner, follow_symlinks=False).st_mode)
                (os.rmdir if is_folder else os.unlink)(name, dir_fd=inner)


@contextmanager
def entered(folder: Path) -> Iterator[int]:
    """A descriptor of a resolved path. Raises OSError if a container has since put a link on the way."""
    descriptor = os.open(folder.anchor, _PASSING)
    try:
        for name in folder.parts[1:]:
            outer, descriptor = descriptor, os.open(name, _PASSING, dir_fd=descriptor)
            os.close(outer)
        yield descriptor
    finally:
        os.close(descriptor)


def inside(folder: Path, path: str) -> Path:
    """Where `path` is in the folder. Containers write in volumes, so raises OSError if a link of theirs leads out."""
    found = Path(os.path.realpath(folder / path.lstrip("/")))
    if not found.is_relative_to(folder):
        raise OSError(errno.EXDEV, "a link leads out of the volume", path)
    return found
