"""A resource in one version of its group, and its endpoints. What answers there is the business of `rest/`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property, lru_cache

from ...storage.record import Record
from ..meta.objects import Object, Qualified, join_api_version, split_api_version
from ..schema.scheme import Codec, Scheme
from ..schema.table import Table, table_of
from ..versions.features import Features


class Resource(ABC):
    features: Features  # of its cluster
    builtin = False
    warning = ""  # sent with every answer, for a version that is deprecated

    def __init__(self, api_version: str, facts: Object, subresources: Iterable[Object] = ()):
        """`facts` and `subresources` are the APIResource entries that discovery shows."""
        self.api_version = api_version
        self.facts = facts
        self.plural: str = facts["name"]
        self.kind: str = facts["kind"]
        self.list_kind = f"{self.kind}List"
        self.namespaced: bool = facts["namespaced"]
        # `storage` is its name in the log, which all its versions share.
        self.group, self.version, self.qualified, self.storage = _names(api_version, self.plural)
        self._entries = (facts, *subresources)

    @property
    def table(self) -> Table:
        return table_of(self.features.version)

    @cached_property
    def endpoints(self) -> dict[str, "Endpoint"]:
        """By subresource; the resource itself is at ""."""
        return {endpoint.subresource: endpoint for endpoint in (Endpoint(self, entry) for entry in self._entries)}

    @property
    @abstractmethod
    def scheme(self) -> Scheme: ...

    @abstractmethod
    def scheme_at(self, endpoint: "Endpoint") -> Scheme:
        """Of the bodies that this endpoint takes."""

    @abstractmethod
    def selectable_fields(self, obj: Object) -> dict[str, str]:
        """What a field selector may name, besides the name and the namespace."""

    @property
    def qualified_kind(self) -> Qualified:
        return Qualified(self.group, self.kind)

    async def load(self, records: Iterable[Record], api_version: str = "") -> list[Object]:
        """Fresh objects from records, in this version unless another is named."""
        scheme = self.scheme
        return await scheme.convert_all([scheme.read(record) for record in records], api_version or self.api_version)


@lru_cache(maxsize=1024)
def _names(api_version: str, plural: str) -> tuple[str, str, Qualified, str]:
    group, version = split_api_version(api_version)
    qualified = Qualified(group, plural)
    return group, version, qualified, str(qualified)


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
    def scheme(self) -> Scheme:
        return self.resource.scheme_at(self)

    @cached_property
    def codec(self) -> Codec:
        return self.scheme.codecs[self.api_version]

    @cached_property
    def hub(self) -> str:
        """The version in which admission and the strategy see its bodies."""
        return self.scheme.hub(self.api_version)
