"""What a kustomization has gathered so far, and the steps that work on it."""

from abc import abstractmethod
from dataclasses import dataclass, field

from ...registry.schema.node import Node
from .configuration import Configuration
from .folder import Folder
from .model import Model
from .resources import Resource


@dataclass
class Workspace:
    resources: list[Resource] = field(default_factory=list)
    configuration: Configuration = field(default_factory=Configuration)
    variables: dict[str, tuple[Resource | None, str]] = field(default_factory=dict)  # an object and a path in it
    schemas: dict[tuple[str, str], Node] = field(default_factory=dict)  # the user's, by apiVersion and kind


class Step(Model):
    """A generator or a transformer. Its fields are the settings of the built-in plugin that has its name."""

    @abstractmethod
    def run(self, work: Workspace, folder: Folder) -> None: ...


class Metadata(Model, extra="ignore"):
    name: str = ""
    namespace: str = ""
