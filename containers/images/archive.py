"""What `docker save` writes, and OCI layouts, as a tar file or a folder."""

import json
import platform
import posixpath
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..paths import resolve, under
from .layers import Unpacker

_MAX_JSON_BYTES, _MAX_INDEX_DEPTH = 4 * 2**20, 4
_NAME_ANNOTATIONS = ("io.containerd.image.name", "org.opencontainers.image.ref.name")
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}

_Opener = Callable[[str], IO[bytes]]


class ArchiveError(Exception):
    """The text names the archive and what is wrong with it."""


class Image(NamedTuple):
    archive: Path
    names: list[str]
    layers: list[str]  # the lowest first
    entrypoint: list[str]
    cmd: list[str]
    env: dict[str, str]
    user: str
    working_dir: str

    def unpack(self, root: Path) -> None:
        with _opened(self.archive) as open_member:
            unpacker = Unpacker(root)
            for name in self.layers:
                with open_member(name) as layer:
                    unpacker.apply(layer)


def images_in(archive: Path) -> list[Image]:
    with _opened(archive) as open_member:
        for listing, read in (("manifest.json", _saved), ("index.json", _laid_out)):
            try:
                document = _json(open_member, listing)
            except FileNotFoundError:
                continue
            if images := list(read(archive, open_member, document)):
                return images
            raise ValueError("it has no image for this machine")
        raise ValueError("it has neither the manifest.json of `docker save` nor the index.json of an OCI layout")


def _saved(archive: Path, open_member: _Opener, manifests: Any) -> Iterator[Image]:
    for manifest in manifests:
        yield _image(archive, manifest.get("RepoTags"), manifest["Layers"], _json(open_member, manifest["Config"]))


def _laid_out(archive: Path, open_member: _Opener, index: Any) -> Iterator[Image]:
    for descriptor in index["manifests"]:
        given = (descriptor.get("annotations", {}).get(key, "") for key in _NAME_ANNOTATIONS)
        names = [name for name in given if ":" in name or "/" in name]  # and not a bare tag
        if manifest := _manifest_for_this_machine(open_member, [descriptor]):
            layers = list(map(_blob, manifest["layers"]))
            yield _image(archive, names[:1], layers, _json(open_member, _blob(manifest["config"])))


def _image(archive: Path, names: Any, layers: Any, configuration: Any) -> Image:
    config = configuration.get("config") or {}
    entrypoint, cmd, variables = (_texts(config.get(key)) for key in ("Entrypoint", "Cmd", "Env"))
    user, folder = _texts([config.get("User") or "", config.get("WorkingDir") or ""])
    env = dict(variable.partition("=")[::2] for variable in variables)
    return Image(archive, _texts(names), _texts(layers), entrypoint, cmd, env, user, folder)


def _texts(value: Any) -> list[str]:
    if not isinstance(value or [], list) or not all(isinstance(item, str) for item in value or ()):
        raise TypeError(f"{value!r:.80} is not a list of strings")
    return value or []


def _manifest_for_this_machine(open_member: _Opener, descriptors: Any) -> Any:
    here = _ARCHITECTURES.get(platform.machine(), platform.machine())
    for _ in range(_MAX_INDEX_DEPTH):
        fitting = [each for each in descriptors if each.get("platform", {}).get("architecture", here) == here]
        if not fitting:
            break
        if "manifests" not in (document := _json(open_member, _blob(fitting[0]))):
            return document
        descriptors = document["manifests"]
    return None


def _blob(descriptor: Any) -> str:
    return f"blobs/{descriptor['digest'].replace(':', '/')}"


def _json(open_member: _Opener, name: str) -> Any:
    with open_member(name) as member:
        try:
            return json.loads(member.read(_MAX_JSON_BYTES))
        except (ValueError, RecursionError):
            raise ValueError(f"{name} is not JSON of at most {_MAX_JSON_BYTES >> 20} MiB") from None


@contextmanager
def _opened(archive: Path) -> Iterator[_Opener]:
    """Whatever goes wrong inside becomes an ArchiveError."""
    try:
        if archive.is_dir():
            yield lambda name: under(archive)(resolve(name, under(archive))).open("rb")
        else:
            with _open_tar(archive) as tar:
                members = {posixpath.normpath(member.name): member for member in tar}
                yield lambda name: _member(tar, members, name)
    except (KeyError, TypeError, AttributeError) as error:
        raise ArchiveError(f"the archive {archive} cannot be read: its manifest is malformed ({error})") from None
    except (OSError, ValueError, EOFError, OverflowError, tarfile.TarError, zlib.error) as error:
        raise ArchiveError(f"the archive {archive} cannot be read: {error}") from None


def _open_tar(archive: Path) -> tarfile.TarFile:
    try:
        return tarfile.open(archive)
    except tarfile.ReadError:
        raise ValueError("it is not a tar file") from None


def _member(tar: tarfile.TarFile, members: dict[str, tarfile.TarInfo], name: str) -> IO[bytes]:
    if (member := members.get(posixpath.normpath(name))) and (file := tar.extractfile(member)):
        return file
    raise FileNotFoundError(f"it lacks {name}")
