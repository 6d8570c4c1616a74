"""Recorded facts, as rows by name. A file has those of the default version; others are differences from a neighbour."""

from pathlib import Path
from typing import Any

import orjson

from .releases import DEFAULT_VERSION, VERSIONS


def neighbour_of(version: str) -> str:
    """The next version in the direction of the default one."""
    index = VERSIONS.index(version)
    return VERSIONS[index + 1 if index < VERSIONS.index(DEFAULT_VERSION) else index - 1]


def file_of(base: Path, version: str) -> Path:
    return base if version == DEFAULT_VERSION else base.with_suffix(f".{version}.json")


def read_rows(base: Path, version: str) -> dict[str, Any]:
    """In a difference, a row replaces the neighbour's, and null removes it."""
    rows: dict[str, Any] = orjson.loads(file_of(base, version).read_bytes())
    if version == DEFAULT_VERSION:
        return rows
    return {name: row for name, row in (read_rows(base, neighbour_of(version)) | rows).items() if row is not None}
