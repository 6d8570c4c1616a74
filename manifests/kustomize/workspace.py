"""What a kustomization has gathered so far, and the steps that work on it."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Self

from ...registry.schema.node import Node
from .collection import Resources
from .configuration import Configuration
from .folder import Folder
from .model import Model
from .resources import Resource


@dataclass
class Workspace:
    resources: Resources = field(default_factory=Resources)
    configuration: Configuration = field(default_factory=Configuration)
    variables: dict[str, tuple[Resource | None, str]] = field(default_factory=dict)  # an object and a path in it
    schemas: dict[tuple[str, str], Node] = field(default_factory=dict)  # the user's, by apiVersion and kind
    traces: bool = False  # whether each resource notes the transformers that it goes through


class Step(Model):
    """A generator or a transformer. Its fields are the settings of the built-in plugin that has its name."""

    _settings: Resource | None = None  # if it is no field of the kustomization

    @abstractmethod
    def run(self, work: Workspace, folder: Folder) -> None: ...

    def configured_by(self, settings: Resource) -> Self:
        self._settings = settings
        return self

    def origin(self, folder: Folder) -> str:
        """How the annotations of `buildMetadata` name this step."""
        settings = self._settings or Resource({"apiVersion": "builtin", "kind": type(self).__name__, "metadata": {}})
        path = settings.origin.removeprefix("path: ").rstrip() or folder.origin(folder.kustomization_name())
        plugin = {key: settings.obj.get(key) for key in ("apiVersion", "kind")}
        plugin |= {"name": settings.name, "namespace": settings.namespace}
        lines = (f"  {key}: {value}\n" for key, value in plugin.items() if value)
        return f"configuredIn: {path}\nconfiguredBy:\n{''.join(lines)}"


class Metadata(Model, extra="ignore"):
    name: str = ""
    namespace: str = ""
