"""Plugins that are programs: KRM functions, and the older executables in kustomize's plugin folder."""

import os
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import pydantic

from ...registry.meta.objects import Object, dig
from ...registry.schema.yaml_text import dump_yaml
from ..errors import ManifestError, located
from .folder import Folder, first_document, resources_in
from .generators import Generator
from .model import Model
from .options import output_of
from .resources import LOCAL_CONFIG, Resource, refuse_twins
from .scalars import to_json
from .workspace import Step, Workspace

_FUNCTION = ("config.kubernetes.io/function", "config.k8s.io/function")
_INDEX = "internal.config.kubernetes.io/index"  # by which an object is known again, whatever the program renames
_BEHAVIOR, _NEEDS_HASH = "kustomize.config.k8s.io/behavior", "kustomize.config.k8s.io/needs-hash"


@dataclass
class Program:
    settings: Resource

    @abstractmethod
    def run(self, objects: list[Object] | None, folder: Folder) -> list[Object]:
        """A generator is given no objects."""


class Exec(Model):
    path: str = ""
    args: list[str] = []
    envs: list[str] = []


@dataclass
class _Function(Program):
    """Reads and writes a ResourceList."""

    command: Exec

    def run(self, objects: list[Object] | None, folder: Folder) -> list[Object]:
        settings = _annotated(self.settings, LOCAL_CONFIG, "true")
        listing = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "functionConfig": settings}
        text = dump_yaml(listing | {"items": [settings] if objects is None else objects})
        variables = dict(entry.split("=", 1) for entry in self.command.envs if "=" in entry)
        return resources_in(output_of([self.command.path, *self.command.args], variables, folder.path, text))


@dataclass
class _Executable(Program):
    """Is given its settings as a file, and reads and writes YAML documents."""

    path: Path

    def run(self, objects: list[Object] | None, folder: Folder) -> list[Object]:
        settings = dump_yaml(to_json(self.settings.obj))
        variables = {"KUSTOMIZE_PLUGIN_CONFIG_STRING": settings, "KUSTOMIZE_PLUGIN_CONFIG_ROOT": str(folder.path)}
        arguments = str(self.settings.obj.get("argsOneLiner", "")).split()
        if source := self.settings.obj.get("argsFromFile"):
            arguments += filter(None, map(str.strip, folder.text(str(source)).splitlines()))
        with tempfile.TemporaryDirectory(prefix="kubesim-plugin-") as scratch:
            (file := Path(scratch, "settings.yaml")).write_bytes(settings.encode())
            text = "---\n".join(map(dump_yaml, objects or ()))
            return resources_in(output_of([str(self.path), str(file), *arguments], variables, folder.path, text))


def find_program(settings: Resource, folder: Folder) -> Program:
    if not folder.options.plugins:
        raise ManifestError("it is not built in; only `kubesim kustomize --enable-alpha-plugins` runs other plugins")
    if function := next(filter(None, map(settings.annotations.get, _FUNCTION)), None):
        command = Exec.parse(dig(first_document(function), "exec"), lenient=True)
        if not command.path:
            raise ManifestError("only exec functions are supported, not those in a container")
        if not folder.options.exec_functions:
            raise ManifestError("an exec function needs --enable-exec")
        return _Function(settings, command)
    group, version, kind, *_ = settings.id
    path = _plugin_home() / group / version / kind.lower() / kind
    if not path.is_file():
        raise ManifestError(f"there is no program {path}, and Go plugins are not supported")
    return _Executable(settings, path.absolute())


def _plugin_home() -> Path:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return Path(os.environ.get("KUSTOMIZE_PLUGIN_HOME") or config / "kustomize" / "plugin")


class ProgramGenerator(Generator):
    program: pydantic.InstanceOf[Program]

    def generate(self, folder: Folder) -> Iterator[tuple[Resource, str]]:
        with located(self.program.settings.id):
            made = list(map(Resource, self.program.run(None, folder)))
        for resource in made:
            resource.needs_hash = _take_annotation(resource, _NEEDS_HASH).lower() in ("true", "t", "1")
            yield resource, _take_annotation(resource, _BEHAVIOR)


class ProgramTransformer(Step):
    program: pydantic.InstanceOf[Program]

    def run(self, work: Workspace, folder: Folder) -> None:
        given = {str(index): resource for index, resource in enumerate(work.resources)}
        with located(self.program.settings.id):
            objects = self.program.run([_annotated(one, _INDEX, index) for index, one in given.items()], folder)
            returned = [_heir(given, Resource(obj, self.origin(folder))) for obj in objects]
            refuse_twins(returned)
        # What has kept its ID keeps its place too.
        by_id = {resource.id: resource for resource in returned}
        for resource in given.values():
            if same := by_id.pop(resource.id, None):
                resource.obj = same.obj
            else:
                work.resources.remove(resource)
        work.resources.extend(by_id.values())


def _heir(given: dict[str, Resource], returned: Resource) -> Resource:
    """With the earlier names of the object that it was made from."""
    source = given.get(_take_annotation(returned, _INDEX))
    return replace(deepcopy(source), obj=returned.obj) if source else returned


def _annotated(resource: Resource, key: str, value: str) -> Object:
    copy = Resource(to_json(resource.obj))
    copy.set_metadata("annotations", copy.annotations | {key: value})
    return copy.obj


def _take_annotation(resource: Resource, key: str) -> str:
    annotations = resource.annotations
    value = annotations.pop(key, "")
    resource.set_metadata("annotations", annotations)
    return value
