"""Field paths, and the errors that validators yield about them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..gocompat.text import dump_json, plain, quote

OMITTED: Any = object()  # as a value: the message leaves it out


class Path:
    """`Path("spec") / "containers"`, then `[0]` for an index or `["key"]` for a map key.

    Validation makes many paths and prints few, so a path is only a link to its parent.
    """

    __slots__ = ("_parent", "_step")
    _parent: "Path | None"
    _step: Any  # a name, a tuple of names, or a list that holds a subscript

    def __init__(self, *names: str) -> None:
        self._parent = None
        self._step = names

    def __truediv__(self, name: str) -> "Path":
        child = _new(Path)
        child._parent = self
        child._step = name
        return child

    def __getitem__(self, subscript: int | str) -> "Path":
        child = _new(Path)
        child._parent = self
        child._step = [subscript]
        return child

    def __str__(self) -> str:
        return self._text() if self._parent or self._step else "<nil>"

    def _text(self) -> str:
        if self._parent is None:
            return ".".join(self._step) if self._step != ("",) else "[]"
        before = self._parent._text()
        if isinstance(self._step, list):
            return f"{before}[{self._step[0]}]"
        if not self._step:
            return f"{before}[]"
        return f"{before}.{self._step}" if before else str(self._step)


_new = object.__new__


@dataclass(frozen=True, slots=True)
class FieldError:
    reason: str
    path: Path
    summary: str
    value: Any = OMITTED
    detail: str = ""

    @property
    def message(self) -> str:
        parts = [self.summary]
        if self.value is not OMITTED:
            parts.append(_show(self.value))
        if self.detail:
            parts.append(self.detail)
        return ": ".join(parts)

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


Errors = Iterator[FieldError]


def _show(value: Any) -> str:
    if isinstance(value, str):
        return quote(value)
    return plain(value) if isinstance(value, int | float) else dump_json(value).decode()


def invalid(path: Path, value: Any, detail: str) -> FieldError:
    return FieldError("FieldValueInvalid", path, "Invalid value", value, detail)


def type_invalid(path: Path, value: Any, detail: str) -> FieldError:
    return FieldError("FieldValueTypeInvalid", path, "Invalid value", value, detail)


def required(path: Path, detail: str = "") -> FieldError:
    return FieldError("FieldValueRequired", path, "Required value", detail=detail)


def forbidden(path: Path, detail: str) -> FieldError:
    return FieldError("FieldValueForbidden", path, "Forbidden", detail=detail)


def duplicate(path: Path, value: Any, detail: str = "") -> FieldError:
    return FieldError("FieldValueDuplicate", path, "Duplicate value", value, detail)


def not_found(path: Path, value: Any, detail: str = "") -> FieldError:
    return FieldError("FieldValueNotFound", path, "Not found", value, detail)


def not_supported(path: Path, value: Any, supported: Iterable[str]) -> FieldError:
    listed = ", ".join(map(quote, supported))
    detail = f"supported values: {listed}" if listed else ""
    return FieldError("FieldValueNotSupported", path, "Unsupported value", value, detail)


def too_long(path: Path, limit: int) -> FieldError:
    detail = f"may not be more than {limit} {'byte' if limit == 1 else 'bytes'}"
    return FieldError("FieldValueTooLong", path, "Too long", detail=detail)


def too_many(path: Path, count: int, limit: int) -> FieldError:
    detail = f"must have at most {limit} {'item' if limit == 1 else 'items'}"
    return FieldError("FieldValueTooMany", path, "Too many", count, detail)


def internal(path: Path, detail: str) -> FieldError:
    return FieldError("InternalError", path, "Internal error", detail=detail)
