"""Fields that someone else has changed since they were last applied."""

from collections.abc import Iterator
from typing import Any

import orjson

from ...registry.gocompat.values import equal
from .elements import UNSET, Element


def conflicts(element: Element) -> Iterator[Element]:
    """The primitives that are set in recorded, and unset or different in remote. Local plays no part."""
    recorded, remote = element.recorded, element.remote
    if recorded is UNSET or equal(recorded, remote):
        return
    if isinstance(recorded, list if element.kind == "list" else dict) and element.kind != "primitive":
        for child in element.children.values():
            yield from conflicts(child)
    elif recorded is not None or (element.kind == "primitive" and remote is not UNSET):
        yield element


def describe(conflict: Element) -> str:
    recorded, remote = _show(conflict.recorded), _show(conflict.remote)
    return f"{conflict.path}: conflict detected, recorded value ({recorded}) and remote value ({remote})"


def _show(value: Any) -> str:
    return "unset" if value is UNSET else value if isinstance(value, str) else orjson.dumps(value).decode()
