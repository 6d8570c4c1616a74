"""A resource in one version of its group, and its endpoints. Its code loads when it is first used."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ..storage.record import Record
from .fieldmanager.manager import FieldManager
from .handler import Handler
from .meta.objects import Object, Qualified, join_api_version, split_api_version
from .schema.table import kind_node
from .scheme import Codec, Scheme
from .store import Store
from .strategies.base import Strategy

if TYPE_CHECKING:
    from .registry import Registry


class Resource(ABC):
    warning = ""  # sent with every answer, for a version that is deprecated

    def __init__(self, registry: "Registry", api_version: str, facts: Object, subresources: Iterable[Object] = ()):
        """`facts` and `subresources` are the APIResource entries that discovery shows."""
        self.registry = registry
        self.api_version = api_version
        self.group, self.version = split_api_version(api_version)
        self.facts = facts
        self.plural: str = facts["name"]
        self.kind: str = facts["kind"]
        self.list_kind = f"{self.kind}List"
        self.namespaced: bool = facts["namespaced"]
        self.qualified = Qualified(self.group, self.plural)
        self.storage = str(self.qualified)  # its name in the log, which all its versions share
        self._entries = (facts, *subresources)

    @cached_property
    def endpoints(self) -> dict[str, "Endpoint"]:
        """By subresource; the resource itself is at ""."""
        return {endpoint.subresource: endpoint for endpoint in (Endpoint(self, entry) for entry in self._entries)}

    @property
    @abstractmethod
    def strategy(self) -> Strategy: ...

    @property
    @abstractmethod
    def scheme(self) -> Scheme: ...

    @abstractmethod
    def make_handler(self, endpoint: "Endpoint") -> Handler: ...

    @property
    def store(self) -> Store:
        store = self.endpoints[""].handler
        assert isinstance(store, Store), f"{self.qualified} are not stored"
        return store

    @property
    def qualified_kind(self) -> Qualified:
        return Qualified(self.group, self.kind)

    async def load(self, records: Iterable[Record], api_version: str = "") -> list[Object]:
        """Fresh objects from records, in this version unless another is named."""
        scheme = self.scheme
        return await scheme.convert_all([scheme.read(record) for record in records], api_version or self.api_version)


class Endpoint:
    def __init__(self, resource: Resource, facts: Object) -> None:
        self.resource = resource
        self.facts = facts
        self.subresource: str = facts["name"].partition("/")[2]
        self.verbs = frozenset(facts["verbs"])
        # Of the body, which may be another kind than the resource's, as a Scale is.
        self.kind: str = facts["kind"]
        own_version = "version" in facts
        self.api_version = (
            join_api_version(facts.get("group", ""), facts["version"]) if own_version else resource.api_version
        )

    @cached_property
    def handler(self) -> Handler:
        return self.resource.make_handler(self)

    @cached_property
    def scheme(self) -> Scheme:
        if isinstance(self.handler, Store):
            return self.resource.scheme
        node = kind_node(self.api_version, self.kind)
        if node is None:
            return self.resource.scheme
        return Scheme(Codec(self.api_version, self.kind, node, self.handler.default))

    @cached_property
    def codec(self) -> Codec:
        return self.scheme.codecs[self.api_version]

    @cached_property
    def field_manager(self) -> FieldManager:
        return FieldManager(self.scheme, self.api_version, self.subresource, self.handler.reset_fields)
