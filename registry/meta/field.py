"""Field paths, and the errors that validators yield about them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..gocompat.text import dump_json, plain, quote

OMITTED: Any = object()  # as a value: the message leaves it out

_KEPT_PATHS, _KEPT_INDEXES, _LONGEST_KEPT_NAME = 10_000, 32, 64


class Path(dict[str | int, "Path"]):
    """`Path("spec") / "containers"`, then `[0]` for an index or `["key"]` for a map key.

    Validation makes many paths and prints few. So a path is only a link to its parent, and keeps its usual children,
    which makes `/` a lookup that runs no Python.
    """

    __slots__ = ("_is_kept", "_parent", "_step")
    _is_kept: bool
    _parent: "Path | None"
    _step: Any  # a name, a tuple of names, or a list that holds a subscript

    __truediv__: Callable[["Path", str], "Path"] = dict.__getitem__
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[assignment]

    def __new__(cls, *names: str) -> "Path":
        if (root := _roots.get(names)) is None:
            root = _link(None, names)
            if _may_keep(root, ".".join(names)):
                _roots[names] = root
        return root

    def __init__(self, *names: str) -> None:
        """All is done, and dict's own would take the names for items."""

    def __missing__(self, name: str) -> "Path":
        child = _link(self, name)
        if self._is_kept and _may_keep(child, name):
            self[name] = child
        return child

    def __getitem__(self, subscript: int | str) -> "Path":
        if type(subscript) is not int:
            return _link(self, [subscript])
        if (child := self.get(subscript)) is None:
            child = _link(self, [subscript])
            if self._is_kept and subscript < _KEPT_INDEXES and _may_keep(child, ""):
                self[subscript] = child
        return child

    def __bool__(self) -> bool:
        return True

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


_roots: dict[tuple[str, ...], Path] = {}
_kept = itertools.count()


def _link(parent: Path | None, step: Any) -> Path:
    path = dict.__new__(Path)
    path._parent, path._step, path._is_kept = parent, step, False
    return path


def _may_keep(path: Path, name: str) -> bool:
    """A custom resource's fields have its user's names, so there is a limit."""
    path._is_kept = len(name) <= _LONGEST_KEPT_NAME and next(_kept) < _KEPT_PATHS
    return path._is_kept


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
