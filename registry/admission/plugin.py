"""What an admission plugin is, and what it is told."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..catalog.resource import Endpoint
from ..meta import errors
from ..meta.errors import ApiError
from ..meta.objects import Object
from ..rest.informer import InformerFactory
from ..rest.request import Request
from ..versions.features import Features

CREATE, UPDATE, DELETE, CONNECT = "CREATE", "UPDATE", "DELETE", "CONNECT"


@dataclass(slots=True)
class Attributes:
    """Objects are in the hub version; `request.endpoint.scheme` converts them."""

    request: Request
    operation: str
    obj: Object | None  # a mutating plugin changes it or replaces it; None for a delete
    old: Object | None
    run_again: bool = False  # set by a webhook that changed the object: all mutating plugins then run once more
    second_pass: bool = False
    memory: dict[str, Any] = field(default_factory=dict)  # for a plugin's notes between the passes

    @property
    def new(self) -> Object:
        """`obj`, for a plugin that sees no deletes."""
        assert self.obj is not None
        return self.obj

    @property
    def features(self) -> Features:
        return self.request.endpoint.resource.features

    @property
    def resource(self) -> str:
        """Without the subresource, such as "deployments.apps"."""
        return str(self.request.endpoint.resource.qualified)

    @property
    def subresource(self) -> str:
        return self.request.endpoint.subresource

    @property
    def name(self) -> str:
        if self.request.collective:
            return ""
        return self.request.name or (self.obj or {}).get("metadata", {}).get("name", "")

    @property
    def namespace(self) -> str:
        """A Namespace counts as being in itself."""
        return self.name if self.request.endpoint.resource.storage == "namespaces" else self.request.namespace

    def forbid(self, why: str, causes: list[Object] | None = None) -> ApiError:
        name = self.name or (self.obj or {}).get("metadata", {}).get("generateName") or "Unknown"
        return errors.forbidden(self.request.endpoint.resource.qualified, name, why, causes)


class Plugin:
    """Override `mutate`, `validate` or both; either refuses by raising ApiError."""

    # The operations that it sees, by resource: `{"pods": (CREATE,), "pods/resize": (UPDATE,)}`. None is everything.
    concerns: Mapping[str, Collection[str]] | None = None
    # While this is empty the plugin has nothing to do, and is not called. It may be a collection that changes.
    needs: Collection[object] = (True,)

    def __init__(self, informer: InformerFactory) -> None:
        self.informer = informer

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        """Asked once for each endpoint and operation, so it must not depend on the cluster's objects."""
        path = f"{endpoint.resource.qualified}/{endpoint.subresource}".removesuffix("/")
        return self.concerns is None or operation in self.concerns.get(path, ())

    async def mutate(self, attributes: Attributes) -> None:
        """A plugin that can change anything must decode and default its result again."""

    async def validate(self, attributes: Attributes) -> None:
        """It must change nothing."""
