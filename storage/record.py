"""What the log holds and reports."""

from dataclasses import dataclass, field
from typing import Any

Pairs = dict[str, str]

PARSED = "parsed"  # in `Change.shared`: the data of `after`, or None


@dataclass(slots=True, eq=False)
class Record:
    """One revision of one object. Labels and fields are kept beside the bytes, so that selecting parses nothing."""

    resource: str
    key: str  # `namespace/name`, or the name alone
    revision: int
    data: bytes
    labels: Pairs
    fields: Pairs


@dataclass(slots=True, eq=False)
class Change:
    """One step of the log. A creation has no `before`, and a deletion has no `after`."""

    resource: str
    key: str
    revision: int
    before: Record | None
    after: Record | None
    # Scratch space while listeners are being told, so that an event is encoded once for all watchers.
    shared: dict[Any, Any] = field(default_factory=dict)


def key_of(namespace: str, name: str) -> str:
    return f"{namespace}/{name}" if namespace else name
