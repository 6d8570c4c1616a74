"""Every real feature gate's default in each version, from the table that scripts/generate_schema writes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import orjson

from .releases import VERSIONS


class Gate(NamedTuple):
    stage: str  # alpha, beta, stable or deprecated
    default: bool
    locked: bool


@cache
def _table() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = orjson.loads(Path(__file__).with_suffix(".json").read_bytes())
    return table


def gates_of(version: str) -> dict[str, Gate]:
    """Those that this version's server knows by name."""
    cells = ((name, row[version].split()) for name, row in _table().items() if version in row)
    return {name: Gate(words[0], "on" in words, "locked" in words) for name, words in cells}


def defaults_of(version: str) -> dict[str, bool]:
    """Of the gates of all versions. One that is yet to come is off, and one that was removed stays as it last was."""
    so_far = VERSIONS[VERSIONS.index(version) :: -1]
    return {name: next((" on" in row[each] for each in so_far if each in row), False) for name, row in _table().items()}
