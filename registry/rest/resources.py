"""A resource with the code that answers for it, which loads when it is first used."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

from ..catalog.resource import Endpoint, Resource
from ..meta.objects import Object
from ..schema.scheme import Codec, Scheme
from .backend import Backend
from .handler import Handler, Scope
from .store import Store
from .strategy import Strategy


class ServedResource(Resource):
    def __init__(self, backend: Backend, api_version: str, facts: Object, subresources: Iterable[Object] = ()) -> None:
        super().__init__(api_version, facts, subresources)
        self.backend = backend
        self.features = backend.features
        self.handlers: dict[str, Handler] = {}

    @property
    @abstractmethod
    def strategy(self) -> Strategy: ...

    @abstractmethod
    def make_handler(self, scope: Scope) -> Handler: ...

    def handler(self, subresource: str) -> Handler:
        if subresource not in self.handlers:
            scope = Scope(self.endpoints[subresource], self.strategy, self.backend)
            self.handlers[subresource] = self.make_handler(scope)
        return self.handlers[subresource]

    def scheme_at(self, endpoint: Endpoint) -> Scheme:
        handler = self.handler(endpoint.subresource)
        if isinstance(handler, Store) or (node := self.table.kind_node(endpoint.api_version, endpoint.kind)) is None:
            return self.scheme
        return Scheme(Codec(endpoint.api_version, endpoint.kind, node, handler.default, self.table))

    def selectable_fields(self, obj: Object) -> dict[str, str]:
        return self.strategy.selectable_fields(obj)


def handler_of(endpoint: Endpoint) -> Handler:
    resource: Any = endpoint.resource  # always a ServedResource, which is slow to assert of an abstract class
    handler: Handler = resource.handlers.get(endpoint.subresource) or resource.handler(endpoint.subresource)
    return handler


def store_of(resource: Resource) -> Store:
    store = handler_of(resource.endpoints[""])
    assert isinstance(store, Store), f"{resource.qualified} are not stored"
    return store
