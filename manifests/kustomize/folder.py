"""The files that one kustomization may read."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from ...registry.meta.objects import Object
from ..documents import KUSTOMIZATION_NAMES, Dialect, as_text, documents_in, objects_in, read_bytes
from ..errors import ManifestError, located
from .options import Options
from .scalars import resolve, styled

_REMOTE = re.compile(r"[a-z+]+://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/]", re.IGNORECASE)
RESOURCES = Dialect(resolve, own_keys_win=True, unique_keys=True, styled=styled)
PATCHES = Dialect(resolve, own_keys_win=True, styled=styled)
MAX_DEPTH = 100
MAX_FOLDERS = 2000


@dataclass(frozen=True)
class Folder:
    path: Path  # without symbolic links
    options: Options
    parent: "Folder | None" = None  # the one whose kustomization names this one
    entered: Iterator[int] = field(default_factory=lambda: count(1))  # counts the folders of the whole build
    depth: int = 0
    namespace: str = ""  # of the nearest kustomization that sets one, which charts are rendered for

    def kustomization_name(self) -> str:
        names = [name for name in KUSTOMIZATION_NAMES if os.path.isfile(self.path / name)]
        if not names:
            raise ManifestError(f"found none of {', '.join(KUSTOMIZATION_NAMES)}")
        if len(names) > 1:
            raise ManifestError(f"found more than one kustomization: {', '.join(names)}")
        return names[0]

    def has_folder(self, name: str) -> bool:
        return os.path.isdir(self.path / name)

    def enter(self, name: str) -> "Folder":
        """A base or a component. It may lie anywhere but above a folder that is being built."""
        path = self._locate(name)
        if os.path.isabs(name):
            raise ManifestError("the path of a folder must be relative")
        above: Folder | None = self
        while above:
            if above.path.is_relative_to(path):
                raise ManifestError(f"cycle detected: this folder holds {above.path}, which is being built")
            above = above.parent
        if self.depth == MAX_DEPTH:
            raise ManifestError(f"bases and components nest more than {MAX_DEPTH} deep")
        if next(self.entered) > MAX_FOLDERS:
            raise ManifestError(f"the build takes more than {MAX_FOLDERS} bases and components")
        return replace(self, path=path, parent=self, depth=self.depth + 1)

    def read(self, name: str) -> bytes:
        with located(name):
            path = self._locate(name)
            if not path.is_relative_to(self.path) and not self.options.files_anywhere:
                raise ManifestError(f"the file is not in or below {self.path}")
            return read_bytes(path)

    def text(self, name: str) -> str:
        data = self.read(name)
        with located(name):
            return as_text(data)

    def settings(self, name: str) -> Any:
        """The first document of a file that is no resource."""
        text = self.text(name)
        with located(name):
            return first_document(text)

    def origin(self, name: str) -> str:
        """The path of a file as seen from the folder where the build began."""
        top = self
        while top.parent:
            top = top.parent
        return Path(os.path.relpath(self.path / name, top.path)).as_posix()

    def _locate(self, name: str) -> Path:
        if "\0" in name:
            raise ManifestError("a path cannot hold a NUL character")
        if _REMOTE.match(name) and not os.path.exists(self.path / name):
            raise ManifestError("remote resources are not supported; download it and name the local copy")
        return Path(os.path.realpath(self.path / name))


def first_document(text: str) -> Any:
    return next((document for _, document in documents_in(text)), None)


def resources_in(text: str, dialect: Dialect = RESOURCES) -> list[Object]:
    return objects_in(text, ("kind", "metadata.name"), dialect)
