"""metrics.k8s.io, as metrics-server offers it. Only this module is loaded until it is asked for something."""

from functools import cached_property

from ...registry.catalog.catalog import Catalog
from ...registry.meta.objects import Object, clone
from ...registry.meta.wiring import Build
from ...registry.rest.backend import Backend
from ...registry.rest.handler import Handler, Scope
from ...registry.rest.resources import ServedResource
from ...registry.rest.strategy import Strategy
from ...registry.schema.node import Node
from ...registry.schema.plans import Keys
from ...registry.schema.scheme import Codec, Scheme

_GROUP, _VERSION = "metrics.k8s.io", "v1beta1"
_KINDS = {"nodes": "NodeMetrics", "pods": "PodMetrics"}


class _AsMade(Codec):
    """These kinds are never sent to the server, so they need no schema."""

    def shape(self, obj: Object, untouched: Keys = ()) -> Object:
        return self._stamped(clone(obj))


class _Metrics(ServedResource):
    def __init__(self, backend: Backend, build: Build, facts: Object) -> None:
        super().__init__(backend, f"{_GROUP}/{_VERSION}", facts)
        self._build = build

    @cached_property
    def strategy(self) -> Strategy:
        return Strategy(self, self.backend.clock)

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme(_AsMade(self.api_version, self.kind, Node("any")))

    def make_handler(self, scope: Scope) -> Handler:
        from .readings import NodeReadings, PodReadings

        return self._build(PodReadings if self.namespaced else NodeReadings, scope)


def serve(*, catalog: Catalog, backend: Backend, build: Build) -> None:
    facts = (
        {"name": plural, "singularName": "", "namespaced": plural == "pods", "kind": kind, "verbs": ["get", "list"]}
        for plural, kind in _KINDS.items()
    )
    catalog.add(_Metrics(backend, build, entry) for entry in facts)
