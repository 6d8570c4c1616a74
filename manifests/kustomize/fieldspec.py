"""FieldSpec: which field of which kinds a transformer changes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import ManifestError
from .model import Model
from .order import kind_order
from .resources import Id, Resource
from .scalars import is_null, is_scalar, text_of


class Slot(NamedTuple):
    """A place in a map or a list."""

    holder: Any
    key: Any

    def get(self) -> Any:
        return self.holder.get(self.key) if isinstance(self.holder, dict) else self.holder[self.key]

    def set(self, value: Any) -> None:
        self.holder[self.key] = value

    def text(self) -> str:
        """The scalar here as text, which is empty for null."""
        value = self.get()
        if not is_scalar(value):
            raise ManifestError(f"{self.key} must be a scalar")
        return "" if is_null(value) else text_of(value)


class Gvk(Model):
    """Selects kinds. An empty part fits anything."""

    group: str = ""
    version: str = ""
    kind: str = ""

    def selects(self, other: "Gvk | Id") -> bool:
        return self.kind in ("", other.kind) and self.group in ("", other.group) and self.version in ("", other.version)

    def position(self) -> tuple[int, str]:
        return kind_order(self.group, self.version, self.kind)


class FieldSpec(Gvk):
    path: str = ""
    create: bool = False

    def slots(self, resource: Resource, *, may_create: bool = True) -> list[Slot]:
        """Where the field is in this object. A slot that `create` adds is still empty; the maps before it are made."""
        try:
            return list(_walk(resource.obj, split_path(self.path, "/"), self.create and may_create))
        except ManifestError as error:
            raise ManifestError(f"{resource.id}: field spec {self.path}: {error}") from None


def slots_of(resource: Resource, specs: Iterable[FieldSpec], *, may_create: bool = True) -> Iterator[Slot]:
    """The slots of all the specs that select this object."""
    current = resource.id
    for spec in specs:
        if spec.selects(current):
            yield from spec.slots(resource, may_create=may_create)


def split_path(path: str, separator: str) -> list[str]:
    """Split at each separator that has no backslash before it. One in front is ignored."""
    steps = re.split(rf"(?<!\\){re.escape(separator)}", path.removeprefix(separator))
    return [step.replace("\\" + separator, separator) for step in steps]


def _walk(value: Any, steps: list[str], create: bool) -> Iterator[Slot]:
    if isinstance(value, list):
        for item in value:
            yield from _walk(item, steps, create)
    elif isinstance(value, dict):
        yield from _enter(value, steps, create)
    elif not is_null(value):
        raise ManifestError(f"expected a map or a list before {steps[0]!r}, found {text_of(value)!r}")


def _enter(mapping: dict[str, Any], steps: list[str], create: bool) -> Iterator[Slot]:
    step, *rest = steps
    name = step.removesuffix("[]")
    marks_list = name != step
    if not name:
        raise ManifestError("a field name is empty")
    if name not in mapping and (marks_list or not create):
        return
    if is_null(mapping.get(name)) and (marks_list or (create and rest)):
        mapping[name] = [] if marks_list else {}
    if rest:
        yield from _walk(mapping[name], rest, create)
    else:
        yield Slot(mapping, name)


def merge_specs(present: Iterable[FieldSpec], incoming: Iterable[FieldSpec]) -> list[FieldSpec]:
    """Append each incoming spec, unless it would select one of the same path that is there already."""
    merged = list(present)
    for spec in incoming:
        twin = next((other for other in merged if other.path == spec.path and spec.selects(other)), None)
        if twin is None:
            merged.append(spec)
        elif twin.create != spec.create:
            kinds = twin.kind or "every kind"
            raise ManifestError(f"conflicting fieldspecs: {spec.path} of {kinds} is given with and without create")
    return merged
