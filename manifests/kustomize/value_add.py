"""The built-in plugin that writes one value, by default the folder's name, into chosen fields."""

import posixpath

import pydantic

from ..errors import ManifestError, located
from .collection import Resources
from .field_paths import UNSET, find
from .fieldspec import Slot, split_path
from .folder import Folder
from .model import Model
from .resources import Resource
from .selector import Selector
from .transformers import NamespaceTransformer
from .workspace import Metadata, Step, Workspace


class Target(Model):
    selector: Selector = Selector()
    field_path: str = pydantic.Field(min_length=1)
    file_path_position: int = pydantic.Field(0, ge=0)  # if set, the field is a path and the value becomes this part

    def write(self, resource: Resource, value: str) -> None:
        with located(f"{resource.id}: {self.field_path}"):
            for slot, rest in find(Slot([resource.obj], 0), split_path(self.field_path, "/"), create=True):
                if rest:
                    raise ManifestError(f"expected a map or a list before {rest[0]!r}")
                old = "" if slot.get() is UNSET else slot.text()
                slot.set(self._inserted(old, value) if self.file_path_position else value)

    def _inserted(self, path: str, value: str) -> str:
        parts = list(filter(None, path.split("/")))
        parts.insert(min(self.file_path_position - 1, len(parts)), value)
        return posixpath.normpath("/" * path.startswith("/") + "/".join(parts))


class ValueAddTransformer(Step):
    value: str = ""
    targets: list[Target] = []
    target_file_path: str = ""

    def run(self, work: Workspace, folder: Folder) -> None:
        value, targets = self.value.strip() or folder.path.name, self.targets
        if self.target_file_path:
            targets = targets + self.parse(folder.settings(self.target_file_path), lenient=True).targets
        if not targets:
            raise ManifestError("a ValueAddTransformer needs at least one target")
        for target in targets:
            selected = target.selector.select(work.resources)
            if target.field_path == "metadata/namespace":
                NamespaceTransformer(metadata=Metadata(namespace=value)).run(Workspace(Resources(selected)), folder)
            else:
                for resource in selected:
                    target.write(resource, value)
