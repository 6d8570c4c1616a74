"""bubblewrap's options for a container's files: overlays that are thrown away, and the volumes on them."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from ..paths import under
from .view import FRESH, View

_CAN_BE_OVERLAID = {"btrfs", "erofs", "ext2", "ext3", "ext4", "f2fs", "overlay", "squashfs", "tmpfs", "xfs", "zfs"}
# While bubblewrap sets a container up, these lead to the host's files.
_KERNELS_LINKS = ("/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/core")
_TOP = Path("/")
_STAGE = "/dev/volumes"
_NOT_FILES = {"autofs", "nsfs", "proc", "sysfs"}


class Layout:
    """An overlay cannot write below a folder that is another user's. So the topmost layer is `skeleton`, a folder of
    ours, which has the way to every mount point."""

    def __init__(self, view: View, skeleton: Path, opened: ExitStack) -> None:
        self._view, self._skeleton, self._opened = view, skeleton, opened
        self._writable: list[str] = []

    def guard(self, bubblewrap: str, folder: PurePosixPath, shared_proc: str) -> Iterator[str | int]:
        """What runs before bubblewrap if that has to make something in a volume, where another container can divert it
        with a link: a second bubblewrap, which leaves it no descriptor or path by which to write to the host."""
        if self._reaches_into_a_volume(folder):
            yield from (bubblewrap, "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev")
            yield from ("--bind", shared_proc or "/proc", "/proc", "--ro-bind-try", "/dev/shm", "/dev/shm")
            for index, mount in enumerate(self._view.mounts.values()):
                yield from ("--bind-fd", self._pinned(mount.source), f"{_STAGE}/{index}")
            yield "--"

    def options(self, folder: PurePosixPath, read_only: bool, shared_proc: str) -> Iterator[str | int]:
        """`folder` is the working one, resolved. A number is a descriptor, which `opened` closes. Raises OSError."""
        view, is_guarded = self._view, self._reaches_into_a_volume(folder)
        for path in ("/dev", "/proc", "/tmp", "/var/tmp"):
            self._make_room(view.resolve(path), is_folder=True)
        self._make_room(folder, is_folder=True)
        for target, mount in view.mounts.items():
            self._make_room(target, mount.source.is_dir())
        yield from self._overlay(view.root, "/") if view.root else self._host()
        yield from ("--bind", "/proc" if is_guarded else shared_proc, "/proc") if shared_proc else ("--proc", "/proc")
        # bubblewrap leaves these open to the host's root. They show the namespaces of whoever reads them.
        yield from ("--ro-bind", "/proc/sys", "/proc/sys")
        yield from ("--dev", "/dev", "--ro-bind-try", "/sys/devices/system", "/sys/devices/system")
        for index, (target, mount) in enumerate(view.mounts.items()):
            yield from ("--bind", f"{_STAGE}/{index}") if is_guarded else ("--bind-fd", self._pinned(mount.source))
            yield str(target)
        yield from ("--dir", str(folder), "--chdir", str(folder))
        # Last, because a mount point may have to be made inside a read-only mount.
        sealed = [str(target) for target, mount in view.mounts.items() if mount.read_only]
        for path in sealed + (self._uncovered() if read_only else []):
            yield from ("--remount-ro", path)

    def _reaches_into_a_volume(self, folder: PurePosixPath) -> bool:
        mounts = self._view.mounts
        return any(parent in mounts for path in (folder, *mounts) for parent in path.parents)

    def _pinned(self, source: Path) -> int:
        """A container that shares the volume could put a link on the way, once the kubelet has checked it."""
        descriptor = os.open(source, os.O_PATH)
        self._opened.callback(os.close, descriptor)
        if os.readlink(f"/proc/self/fd/{descriptor}") != str(source):
            raise OSError("a volume's path has become a link")
        return descriptor

    def _uncovered(self) -> list[str]:
        return [path for path in self._writable if not any(map(Path(path).is_relative_to, self._view.mounts))]

    def _make_room(self, target: PurePosixPath, is_folder: bool) -> None:
        if any(map(target.is_relative_to, _KERNELS_LINKS)) and target != PurePosixPath("/proc"):
            raise OSError(f"nothing can be made in {target}")
        for path in (*reversed(target.parents), *([target] if is_folder else [])):
            original, copy = self._view.below_mounts(path), under(self._skeleton)(path)
            if os.path.isfile(original):
                return  # the mount will fail, and say so
            copy.mkdir(exist_ok=True)
            usual = 0o1777 if path.name == "tmp" else 0o755
            copy.chmod(original.stat().st_mode | 0o700 if os.path.isdir(original) else usual)

    def _overlay(self, source: Path, target: str) -> Iterator[str]:
        top = self._skeleton / target.lstrip("/")
        # The layers of an overlay may not hold each other.
        layers = [source, top] if top.is_dir() and not top.is_relative_to(source) else [source]
        for layer in layers:
            yield from ("--overlay-src", str(layer))
        yield from ("--tmp-overlay", target)
        self._writable.append(target)

    def _host(self) -> Iterator[str]:
        self._writable.append("/")
        yield from self._host_folder(_TOP, _host_mounts(), "")
        yield from ("--dir", "/run")

    def _host_folder(self, folder: Path, mounts: dict[Path, str], kind: str) -> Iterator[str]:
        """Without privileges, no overlay can be made of a folder that has a mount inside. Such a one is taken apart."""
        kind = mounts.get(folder, kind)
        inner = {path: each for path, each in mounts.items() if folder in path.parents}
        if folder != _TOP and (kind in _NOT_FILES or not os.access(folder, os.X_OK | (os.R_OK if inner else 0))):
            yield from ("--dir", str(folder))
        elif folder != _TOP and kind not in _CAN_BE_OVERLAID:
            yield from ("--ro-bind-try", str(folder), str(folder))
        elif not inner:
            yield from self._overlay(folder, str(folder))
        else:
            yield from ("--dir", str(folder))
            for entry in os.scandir(folder):
                if folder != _TOP or entry.name not in FRESH:
                    yield from self._host_entry(entry, inner, kind)

    def _host_entry(self, entry: os.DirEntry[str], mounts: dict[Path, str], kind: str) -> Iterator[str]:
        if entry.is_symlink():
            yield from ("--symlink", os.readlink(entry), entry.path)
        elif entry.is_dir():
            yield from self._host_folder(Path(entry), mounts, kind)
        elif entry.is_file():
            yield from ("--ro-bind-try", entry.path, entry.path)


def _host_mounts() -> dict[Path, str]:
    """The type of each."""
    lines = (line.split(" ") for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines())
    return {Path(re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), line[1])): line[2] for line in lines}
