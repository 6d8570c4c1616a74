"""`vars`, the forerunner of replacements: `$(NAME)` in chosen fields becomes a field of some object."""

import re
from typing import Any

from ...registry.meta.objects import split_api_version
from ..errors import ManifestError
from .collection import Query, names, namespaces
from .field_paths import look_up, steps_of
from .fieldspec import Gvk, Slot, slots_of
from .model import Model
from .resources import Id, Resource
from .scalars import in_style_of, is_scalar, text_of, to_json
from .workspace import Workspace

_USE = re.compile(r"\$\$|\$\(([^)]*)\)")


class ObjectReference(Gvk):
    api_version: str = ""
    name: str = ""
    namespace: str = ""

    def names(self, candidate: Id) -> bool:
        group, version = split_api_version(self.api_version) if self.api_version else (self.group, self.version)
        return candidate == (group, version, self.kind, self.namespace or candidate.namespace, self.name)


class FieldReference(Model):
    field_path: str = ""


class Variable(Model):
    name: str = ""
    objref: ObjectReference = ObjectReference()
    fieldref: FieldReference = FieldReference()

    def bind(self, work: Workspace) -> None:
        """Find the object now, among this kustomization's. Its field is read when the build ends."""
        named = work.resources.candidates(Query(names, self.objref.name), Query(namespaces, self.objref.namespace))
        found = [resource for resource in named if any(map(self.objref.names, resource.ids))]
        if len(found) > 1:
            raise ManifestError(f"var {self.name} names {len(found)} objects")
        declare(work, self.name, (found[0] if found else None, self.fieldref.field_path or "metadata.name"))


def declare(work: Workspace, name: str, source: tuple[Resource | None, str]) -> None:
    if name in work.variables:
        raise ManifestError(f"var {name} is declared twice")
    work.variables[name] = source


def substitute(work: Workspace) -> None:
    values = {name: _read(work, name) for name in work.variables}
    scalars = {name: value for name, value in values.items() if is_scalar(value)}
    for resource in work.resources if values else ():
        for slot in slots_of(resource, work.configuration.var_reference, may_create=False):
            for place in _scalars_in(slot):
                if isinstance(text := place.get(), str):
                    place.set(in_style_of(text, _expand(text, scalars)))


def _read(work: Workspace, name: str) -> Any:
    resource, path = work.variables[name]
    if resource is None or resource not in work.resources:
        raise ManifestError(f"var {name} names no object")
    value = look_up(resource.obj, steps_of(re.sub(r"\.?\[([0-9]+)\]", r".\1", path)))
    if value is None:
        raise ManifestError(f"var {name}: {resource.id} has no {path}")
    return to_json(value)


def _scalars_in(slot: Slot) -> list[Slot]:
    value = slot.get()
    if is_scalar(value):
        return [slot]
    return [Slot(value, key) for key in (value if isinstance(value, dict) else range(len(value)))]


def _expand(text: str, values: dict[str, Any]) -> Any:
    """A var that is the whole text keeps its type. `$$` is a dollar sign."""
    if (whole := _USE.fullmatch(text)) and whole[1] in values:
        return values[whole[1]]
    return _USE.sub(lambda use: "$" if use[1] is None else text_of(values.get(use[1], use[0])), text)
