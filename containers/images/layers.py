"""Lays an image's layers over each other in a folder, and writes nothing outside it."""

import os
import shutil
import tarfile
from pathlib import Path, PurePosixPath
from typing import IO

from ..paths import ROOT, resolve, under

MAX_BYTES, MAX_ENTRIES = 16 * 2**30, 2_000_000
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class Unpacker:
    """Raises ValueError, OSError and tarfile's errors."""

    def __init__(self, root: Path) -> None:
        self._locate = under(root)
        self._bytes = self._entries = 0
        self._new: set[Path] = set()  # what the current layer has written, which its own whiteouts spare

    def apply(self, layer: IO[bytes]) -> None:
        if layer.read(len(_ZSTANDARD)) == _ZSTANDARD:
            raise ValueError("a layer is compressed with zstd: save the image with gzip, or uncompressed")
        layer.seek(0)
        self._new.clear()
        with tarfile.open(fileobj=layer, mode="r|*") as tar:
            for entry in tar:
                self._count(entry)
                self._apply_entry(tar, entry)

    def _count(self, entry: tarfile.TarInfo) -> None:
        self._bytes += entry.size
        self._entries += 1
        if self._bytes > MAX_BYTES or self._entries > MAX_ENTRIES:
            raise ValueError(f"an image may have at most {MAX_BYTES >> 30} GiB in {MAX_ENTRIES:,} entries")

    def _apply_entry(self, tar: tarfile.TarFile, entry: tarfile.TarInfo) -> None:
        name = PurePosixPath(entry.name).name
        if name == _OPAQUE:
            self._empty(self._place(entry.name).parent)
        elif name.startswith(_WHITEOUT):
            hidden = self._place(entry.name.removesuffix("/").removesuffix(name) + name.removeprefix(_WHITEOUT))
            if hidden not in self._new:
                _remove(hidden)
        elif name:
            self._write(tar, entry, self._place(entry.name))

    def _place(self, name: str) -> Path:
        """Links on the way are followed as the container would follow them. The last part is not."""
        path = ROOT / name.lstrip("/")
        if ".." in path.parts or not path.name or name.rstrip("/").endswith("/."):
            raise ValueError(f"the entry {name!r} leads out of its folder")
        return self._locate(resolve(path.parent, self._locate)) / path.name

    def _write(self, tar: tarfile.TarFile, entry: tarfile.TarInfo, place: Path) -> None:
        place.parent.mkdir(parents=True, exist_ok=True)
        self._new.update((place, *place.parents))
        if not (entry.isdir() and _is_folder(place)):
            _remove(place)
        # One user owns everything, and must be able to read and remove it. Nothing is setuid, and devices are left out.
        if entry.isdir():
            place.mkdir(exist_ok=True)
            place.chmod(entry.mode & 0o1777 | 0o700)
        elif entry.issym():
            place.symlink_to(entry.linkname)
        elif entry.islnk():
            os.link(self._place(entry.linkname), place, follow_symlinks=False)
        elif entry.isfile() and (content := tar.extractfile(entry)):
            with place.open("xb") as file:
                shutil.copyfileobj(content, file)
            place.chmod(entry.mode & 0o777 | 0o400)
            os.utime(place, (entry.mtime, entry.mtime))

    def _empty(self, folder: Path) -> None:
        for child in list(folder.iterdir()) if _is_folder(folder) else ():
            if child in self._new:
                self._empty(child)
            else:
                _remove(child)


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _remove(path: Path) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
