"""`patches`, and its two older forms."""

from copy import deepcopy
from typing import Any

from ...registry.meta.objects import Object
from ...registry.patch.errors import PatchError
from ...registry.patch.json_patch import apply_json_patch
from ...registry.schema.errors import DecodeError
from ...registry.schema.json_text import parse_json
from ..errors import ManifestError, located
from . import strategic
from .folder import PATCHES, Folder, first_document, resources_in
from .model import Model
from .resources import Resource, refuse_twins
from .scalars import is_null, to_json
from .selector import Selector
from .workspace import Step, Workspace


class PatchOptions(Model):
    allow_name_change: bool = False
    allow_kind_change: bool = False


class PatchTransformer(Step):
    """A JSON patch if the text holds a list, else strategic patches."""

    path: str = ""
    patch: str = ""
    target: Selector | None = None
    options: PatchOptions = PatchOptions()

    def run(self, work: Workspace, folder: Folder) -> None:
        text = _patch_text(folder, self.path, self.patch.strip())
        with located(self.path or "inline patch"):
            if isinstance(operations := _operations(text), list):
                self._run_json(work, operations)
            else:
                self._run_strategic(work, resources_in(text, PATCHES))

    def _run_json(self, work: Workspace, operations: list[Any]) -> None:
        if self.target is None and operations:
            raise ManifestError("a JSON patch needs a target")
        for resource in self.target.select(work.resources) if self.target else ():
            resource.remember_id()
            _apply_json(resource, operations)

    def _run_strategic(self, work: Workspace, patches: list[Object]) -> None:
        if self.target and len(patches) > 1:
            raise ManifestError("several strategic patches in one entry cannot have a target")
        for patch in patches:
            if self.target:
                _patch_all(work, self.target.select(work.resources), patch, self.options)
            else:
                _apply_strategic(work, _named_by(work, patch), patch, self.options)


class PatchStrategicMergeTransformer(Step):
    paths: list[str] = []  # each names a file or is a patch itself
    patches: str = ""

    def run(self, work: Workspace, folder: Folder) -> None:
        patches = []
        for source in filter(None, [*self.paths, self.patches]):
            inline = is_inline(source)
            text = source if inline else folder.text(source)
            with located("inline patch" if inline else source):
                patches += resources_in(text, PATCHES)
        if not patches:
            raise ManifestError(f"the patch is empty: {', '.join(self.paths)}")
        for patch in patches:
            _patch_all(work, [_named_by(work, patch)], patch, PatchOptions())


class PatchJson6902Transformer(Step):
    target: Selector | None = None
    path: str = ""
    json_op: str = ""

    def run(self, work: Workspace, folder: Folder) -> None:
        text = _patch_text(folder, self.path, self.json_op)
        with located(self.path or "inline patch"):
            operations = _operations(text)
            if self.target is None or not self.target.name:
                raise ManifestError("the target needs a name")
            if not isinstance(operations, list) or not operations:
                raise ManifestError("a JSON patch is a list of operations")
            for resource in self.target.select(work.resources):
                _apply_json(resource, operations)


def is_inline(source: str) -> bool:
    """Whether an entry is YAML or JSON text rather than a path."""
    return "\n" in source or source.lstrip().startswith("{")


def _patch_text(folder: Folder, path: str, inline: str) -> str:
    if bool(path) == bool(inline):
        raise ManifestError("a patch needs exactly one of path and patch")
    return inline or folder.text(path)


def _operations(text: str) -> Any:
    if not text.startswith("["):
        return first_document(text)
    try:
        return parse_json(text.encode())
    except DecodeError as error:
        raise ManifestError(f"a patch that starts with [ must be JSON: {error}") from error


def _named_by(work: Workspace, patch: Object) -> Resource:
    wanted = Resource(patch).id
    found = work.resources.once_called(wanted)
    if len(found) != 1:
        raise ManifestError(f"a patch without a target must name exactly one object, but {len(found)} are {wanted}")
    return found[0]


def _patch_all(work: Workspace, targets: list[Resource], patch: Object, options: PatchOptions) -> None:
    """On this path kustomize reads the patch's labels and annotations as text, null included."""
    fitted = Resource(deepcopy(patch))
    fitted.set_metadata("labels", fitted.labels)
    fitted.set_metadata("annotations", fitted.annotations)
    for resource in targets:
        _apply_strategic(work, resource, fitted.obj | {"apiVersion": resource.obj.get("apiVersion")}, options)
    for patched in filter(work.resources.__contains__, targets):
        refuse_twins(other for other in work.resources.once_called(patched.id) if other.id == patched.id)


def _apply_strategic(work: Workspace, resource: Resource, patch: Object, options: PatchOptions) -> None:
    before, namespace = resource.id, resource.namespace
    if options.allow_name_change or options.allow_kind_change:
        resource.remember_id()
    with located(before):
        merged = strategic.merge(resource.obj, patch, work.schemas)
    if merged is None:
        work.resources.remove(resource)
        return
    resource.obj = {"metadata": {}} | merged
    if not options.allow_kind_change:
        resource.obj["kind"] = before.kind
    if not options.allow_name_change:
        resource.set_metadata("name", before.name)
    resource.set_metadata("namespace", namespace)


def _apply_json(resource: Resource, operations: list[Any]) -> None:
    # kustomize keeps its notes on an object in annotations, and patches rely on that map being there.
    if (resource.earlier or resource.needs_hash) and is_null(resource.metadata.get("annotations")):
        resource.metadata["annotations"] = {}
    try:
        patched = apply_json_patch(to_json(resource.obj), operations)
    except PatchError as error:
        raise ManifestError(f"{resource.id}: {error}") from error
    if not isinstance(patched, dict):
        raise ManifestError(f"{resource.id}: the patched object is not a map")
    resource.obj = patched
