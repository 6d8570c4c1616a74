"""The programs that a user names: by `--program`, in a file for `--programs`, or in Python."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..containers.programs.program import Program
from ..registry.schema.yaml_scalars import plain_scalar
from .documents import Dialect, as_text, documents_in, read_bytes
from .errors import ManifestError, located

# Every value is text, so `1.10`, `0755` and `no` stay as they were typed.
_AS_TYPED = Dialect(lambda text: None if plain_scalar(text) is None else text, holds_objects=False)


def named_program(image: str, given: Any) -> Program:
    """`given` is a command, as a line or as words, or the other fields of a file's entry. Raises ManifestError."""
    with located(f"the program for {image!r}"):
        if isinstance(given, Mapping):
            return _entry({"image": image, **given}, Path.cwd())
        if not image or not (words := _words(given)):
            raise ManifestError("name an image and a command, as in ghcr.io/acme/operator=./bin/manager")
        return Program(image=image, entrypoint=words, working_dir=os.getcwd())


def programs_in(file: Path) -> list[Program]:
    """Raises ManifestError."""
    found = []
    with located(file):
        if not (documents := list(documents_in(as_text(read_bytes(file)), _AS_TYPED))):
            raise ManifestError("it is empty")
        for _, entries in documents:
            if not isinstance(entries, list):
                raise ManifestError("it must be a list, as in: - {image: app, root: ./app, entrypoint: [/app]}")
            for number, entry in enumerate(entries, 1):
                with located(f"entry {number}"):
                    found.append(_entry(entry, file.parent.absolute()))
    return found


def _words(command: Any) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else _paths_as_text(command)
    except (ValueError, TypeError) as error:
        raise ManifestError(f"{command!r} is not a command: {error}") from None


def _paths_as_text(command: Any) -> list[str]:
    return list(map(os.fspath, [command] if isinstance(command, os.PathLike) else command))


def _entry(fields: Any, folder: Path) -> Program:
    from .program_entry import checked_entry  # pydantic takes long to import

    return checked_entry(fields).program(folder)
