"""The one way in for manifests: files, folders, kustomizations, standard input and text."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..registry.meta.objects import Object
from .documents import KUSTOMIZATION_NAMES, as_text, objects_in, read_bytes
from .errors import ManifestError, located

__all__ = ["REQUIRED", "ManifestError", "files_in", "load", "load_text"]

EXTENSIONS = (".json", ".yaml", ".yml")
REQUIRED = ("apiVersion", "kind")


def load(sources: Iterable[str | os.PathLike[str]]) -> list[Object]:
    """The objects in these files and folders, in order. `-` is standard input. Finding none is an error."""
    names = [os.fspath(source) for source in sources]
    objects = [obj for name in names for obj in _load_source(name)]
    if names and not objects:
        raise ManifestError(
            f"{', '.join('standard input' if name == '-' else name for name in names)}: found no objects"
        )
    return objects


def load_text(text: str, origin: str = "text") -> list[Object]:
    """The objects in YAML or JSON text. `origin` names the text in errors."""
    with located(origin):
        return objects_in(text, REQUIRED)


def _load_source(source: str) -> list[Object]:
    if source == "-":
        with located("standard input"):
            text = as_text(sys.stdin.buffer.read())
        return load_text(text, "standard input")
    return [obj for path in files_in(source) for obj in _load_file(path)]


def files_in(source: str) -> list[Path]:
    if "://" in source:
        raise ManifestError(f"{source}: URLs are not supported; download the file first")
    if not source:
        raise ManifestError("the path of a manifest is empty")
    paths = list(_find(Path(source))) if os.path.isdir(source) else [Path(source)]
    if not paths:
        raise ManifestError(f"{source}: the folder holds no {', '.join(EXTENSIONS)} files")
    return paths


def _find(folder: Path) -> Iterator[Path]:
    """A folder's kustomization if it has one, else its manifests and those of the folders below, by name."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise ManifestError(f"{folder}: {error.strerror}") from error
    if kustomization := next((path for path in paths if path.name in KUSTOMIZATION_NAMES), None):
        yield kustomization
        return
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from _find(path)
        elif path.suffix.lower() in EXTENSIONS:
            yield path


def _load_file(path: Path) -> list[Object]:
    if path.name in KUSTOMIZATION_NAMES:
        from .kustomize.build import build

        return build(path.parent)
    with located(path):
        text = as_text(read_bytes(path))
    return load_text(text, str(path))
