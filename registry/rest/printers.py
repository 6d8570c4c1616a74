"""The columns that `kubectl get` shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..gocompat.times import human_duration, parse_time
from ..meta.objects import Object


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "string"
    format: str = ""
    priority: int = 0  # above 0, shown only with `-o wide`
    description: str = ""


NAME = Column("Name", format="name")
AGE = Column("Age")


def wide(name: str, type: str = "string") -> Column:
    return Column(name, type, priority=1)


def since(timestamp: str | None, now: float) -> str:
    return human_duration(now - parse_time(timestamp)) if timestamp else "<unknown>"


def age(obj: Object, now: float) -> str:
    return since(obj["metadata"].get("creationTimestamp"), now)


class Printer:
    """How objects become the rows of a Table. These are the columns of a kind that has none of its own."""

    columns: tuple[Column, ...] = (NAME, Column("Created At", "date"))
    row_order: Callable[[Object], Any] | None = None  # a sort key; without one, rows are in the order of their names

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"].get("name", ""), obj["metadata"].get("creationTimestamp")]

    def row_metadata(self, obj: Object) -> Object:
        """Without the annotations that stand for fields on the real server."""
        metadata: Object = obj["metadata"]
        return metadata

    def row_conditions(self, obj: Object) -> list[Object]:
        return []
