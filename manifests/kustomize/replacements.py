"""`replacements`: copying a field of one object into fields of others."""

from copy import deepcopy
from typing import Any

from ..errors import ManifestError, located
from .collection import Query, Resources, kinds, names, namespaces
from .embedded import Embedded
from .field_paths import UNSET, Braced, find, look_up, steps_of
from .fieldspec import Gvk, Slot
from .folder import Folder
from .model import Model
from .resources import Id, Resource
from .scalars import in_style_of, is_null, is_scalar, resolve, text_of, type_of
from .selector import Selector
from .workspace import Step, Workspace


class FieldOptions(Model):
    delimiter: str = ""
    index: int = 0
    create: bool = False
    encoding: str = ""  # kustomize accepts it and does nothing with it


class Source(Gvk):
    name: str = ""
    namespace: str = ""
    field_path: str = ""
    options: FieldOptions = FieldOptions()

    def read(self, resources: Resources) -> Any:
        queries = Query(names, self.name), Query(namespaces, self.namespace), Query(kinds, self.kind)
        found = [resource for resource in resources.candidates(*queries) if any(map(self._names, resource.ids))]
        if len(found) != 1:
            raise ManifestError(f"the source {self.kind} {self.name} selects {len(found)} objects instead of one")
        path = self.field_path or "metadata.name"
        value = look_up(found[0].obj, steps_of(path))
        if is_null(value) or value in ({}, []):
            raise ManifestError(f"the source {found[0].id} has no {path}")
        if not self.options.delimiter:
            return deepcopy(value)
        parts = _split(value, self.options.delimiter)
        if not 0 <= self.options.index < len(parts):
            raise ManifestError(f"options.index {self.options.index} is out of bounds for {text_of(value)!r}")
        return parts[self.options.index]

    def _names(self, candidate: Id) -> bool:
        return (
            self.selects(candidate)
            and self.name in ("", candidate.name)
            and self.namespace in ("", candidate.namespace)
        )


class Target(Model):
    select: Selector
    reject: list[Selector] = []
    field_paths: list[str] = []
    options: FieldOptions = FieldOptions()

    def write(self, resources: Resources, value: Any) -> None:
        for resource in filter(self._selects, self.select.candidates(resources)):
            for path in self.field_paths or ["metadata.name"]:
                with located(f"{resource.id}: {path}"):
                    self._write_at(Slot([resource.obj], 0), steps_of(path), value)

    def _selects(self, resource: Resource) -> bool:
        ids = [*resource.ids[:-1], resource.id._replace(namespace=resource.namespace)]
        for reject in self.reject:
            if reject.patterns and any(map(reject.fits_id, ids)):
                return False
            if (reject.label_selector or reject.annotation_selector) and reject.fits_pairs(resource):
                return False
        return any(map(self.select.fits_id, ids)) and self.select.fits_pairs(resource)

    def _find(self, root: Slot, steps: list[str]) -> list[tuple[Slot, list[str]]]:
        found = list(find(root, steps, self.options.create))
        if not found:
            raise ManifestError("the target has no such field")
        return found

    def _write_at(self, root: Slot, steps: list[str], value: Any) -> None:
        for slot, rest in self._find(root, steps):
            if rest:
                slot.set(self._write_in_text(slot.get(), rest, value))
            elif value == "" and slot.get() is UNSET and isinstance(slot.holder, Braced):
                slot.set("")
            else:
                new = self._spliced(slot.get(), value) if self.options.delimiter else deepcopy(value)
                slot.set(_fitted(slot.get(), new))

    def _spliced(self, old: Any, value: Any) -> str:
        parts, index = _split("" if old is UNSET else old, self.options.delimiter), self.options.index
        parts[max(index, 0) : max(index + 1, 0)] = [text_of(value)]
        return self.options.delimiter.join(parts)

    def _write_in_text(self, text: str, steps: list[str], value: Any) -> str:
        """The path goes on inside a string that holds JSON or YAML. There kustomize ignores the delimiter."""
        inner = Embedded(text)
        for slot, _ in self._find(inner.root, steps):
            inner.write(slot, deepcopy(value))
        return inner.text()


def _split(value: Any, delimiter: str) -> list[str]:
    if not is_scalar(value):
        raise ManifestError("the delimiter option can only be used with scalars")
    return text_of(value).split(delimiter)


def _fitted(old: Any, value: Any) -> Any:
    """A scalar that is overwritten keeps its type. A new one gets the type that its text spells."""
    if not is_scalar(old) or (old is UNSET and not is_scalar(value)):
        return value
    text = text_of(value)
    if old is UNSET:
        return resolve(text)
    wanted, found = type_of(old), type_of(resolve(text))
    if wanted is str:
        return in_style_of(old, text)
    if found is not wanted and (wanted, found) != (float, int):
        raise ManifestError(f"{text!r} does not have the type of the value that it replaces, {text_of(old)!r}")
    return resolve(text)


class Replacement(Model):
    path: str = ""  # of a file with one replacement or a list of them
    source: Source | None = None
    source_value: str | None = None
    targets: list[Target] | None = None

    def inlined(self, folder: Folder) -> "list[Replacement]":
        if not self.path:
            return [self]
        if self.source or self.targets:
            raise ManifestError("a replacement cannot be both inline and in a file")
        document = folder.settings(self.path)
        entries = document if isinstance(document, list) else [document]
        with located(self.path):
            return [Replacement.parse(entry, lenient=True) for entry in entries]

    def apply(self, resources: Resources) -> None:
        if (self.source is None) == (self.source_value is None) or self.targets is None:
            raise ManifestError("needs targets, and exactly one of source and sourceValue")
        value = self.source.read(resources) if self.source else self.source_value
        for target in self.targets:
            target.write(resources, value)


class ReplacementTransformer(Step):
    replacements: list[Replacement] = []

    def run(self, work: Workspace, folder: Folder) -> None:
        replacements = [replacement for entry in self.replacements for replacement in entry.inlined(folder)]
        for number, replacement in enumerate(replacements, 1):
            with located(f"replacement {number}"):
                replacement.apply(work.resources)
