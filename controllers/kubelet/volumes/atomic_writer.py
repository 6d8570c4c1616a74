"""The kubelet's layout of a volume whose files change together.

    token -> ..data/token
    ..data -> ..2026_01_02_15_04_05.x1y2z3

An update fills a new folder and then turns the one link `..data` to it, which is what programs watch for.
"""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .folders import inside, make_folder, new_folder

_DATA = "..data"


class File(NamedTuple):
    data: bytes
    mode: int


Payload = Mapping[str, File]  # by their paths in the volume


class AtomicWriter:
    def __init__(self, folder: Path, folder_mode: int) -> None:
        self.folder = folder
        self._folder_mode = folder_mode
        self._payload: Payload = {}
        self._version: Path | None = None

    def write(self, payload: Payload) -> None:
        """Raises OSError, and then the last files stay."""
        if self._version and payload == self._payload:
            return
        last, self._version, self._payload = self._version, self._fill(payload), payload
        turned = self.folder / f"{_DATA}_tmp"
        turned.symlink_to(self._version.name)
        turned.replace(self.folder / _DATA)
        self._link({entry.name for entry in self._version.iterdir()})
        if last:
            shutil.rmtree(last, ignore_errors=True)

    def _fill(self, payload: Payload) -> Path:
        version = new_folder(self.folder, time.strftime("..%Y_%m_%d_%H_%M_%S.", time.gmtime()))
        try:
            version.chmod(self._folder_mode)
            for name, file in payload.items():
                path = inside(version, name)
                make_folder(path.parent, self._folder_mode)
                path.write_bytes(file.data)
                path.chmod(file.mode)
        except OSError:
            shutil.rmtree(version)
            raise
        return version

    def _link(self, names: set[str]) -> None:
        present = {entry.name: entry for entry in self.folder.iterdir()}
        for name in names - present.keys():
            (self.folder / name).symlink_to(f"{_DATA}/{name}")
        for name, entry in present.items():
            if name not in names and entry.is_symlink() and entry.readlink() == Path(_DATA, name):
                entry.unlink()
