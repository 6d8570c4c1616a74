"""A definition's printer columns."""

from typing import Any

from ..gocompat.text import dump_json, plain
from ..meta.jsonpath import JsonPath
from ..meta.objects import Object
from ..rest.printers import NAME, Column, Printer, since
from ..schema.scalars import go_number

_AGE = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}


class PrinterColumns(Printer):
    """As on the real server, a path that does not parse ends the table before its column."""

    def __init__(self, declared: list[Object] | None) -> None:
        self.columns = (NAME,)
        self._paths: list[JsonPath] = []
        for column in declared or [_AGE]:
            try:
                self._paths.append(JsonPath(column["jsonPath"]))
            except ValueError:
                break
            about = column.get("description") or f"The value at {column['jsonPath']}"
            self.columns += (
                Column(column["name"], column["type"], column.get("format", ""), column.get("priority", 0), about),
            )

    def cells(self, obj: Object, now: float) -> list[Any]:
        cells = [obj["metadata"]["name"]]
        for column, path in zip(self.columns[1:], self._paths, strict=True):
            found = path.find(obj)
            cells.append(_cell(column.type, found[0], now) if found else None)
        return cells


def _cell(column_type: str, value: Any, now: float) -> Any:
    if column_type == "string":
        if value is None:
            return "<no value>"
        return dump_json(value, sort_keys=True).decode() if type(value) in (dict, list) else plain(value)
    if column_type in ("integer", "number") and type(value) in (int, float):
        return int(value) if column_type == "integer" and abs(value) < 2**63 else go_number(value)
    if column_type == "date" and type(value) is str:
        try:
            return since(None if value == "null" else value, now)
        except ValueError:
            return "<invalid>"
    return value if column_type == "boolean" and type(value) is bool else None
