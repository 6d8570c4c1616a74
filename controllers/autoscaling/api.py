"""metrics.k8s.io, as metrics-server offers it. Only this module is loaded until it is asked for something."""

from collections.abc import Iterator
from functools import cached_property

from ...registry.bootstrap.api_services import LOCAL, local_service
from ...registry.bootstrap.placeholder import NOW
from ...registry.handler import Handler
from ...registry.meta.objects import Object, clone
from ...registry.resources import Endpoint, Resource
from ...registry.schema.node import Node
from ...registry.scheme import Codec, Scheme
from ...registry.strategies.base import Strategy
from ..runtime.plane import Plane

_GROUP, _VERSION = "metrics.k8s.io", "v1beta1"
_KINDS = {"nodes": "NodeMetrics", "pods": "PodMetrics"}


class _AsMade(Codec):
    """These kinds are never sent to the server, so they need no schema."""

    def shape(self, obj: Object) -> Object:
        return self._stamped(clone(obj))


class _Metrics(Resource):
    @cached_property
    def strategy(self) -> Strategy:
        return Strategy(self)

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme(_AsMade(self.api_version, self.kind, Node("any")))

    def make_handler(self, endpoint: Endpoint) -> Handler:
        from .readings import NodeReadings, PodReadings

        return PodReadings(endpoint) if self.namespaced else NodeReadings(endpoint)


def serve(plane: Plane) -> None:
    facts = (
        {"name": plural, "singularName": "", "namespaced": plural == "pods", "kind": kind, "verbs": ["get", "list"]}
        for plural, kind in _KINDS.items()
    )
    plane.registry.catalog.add(_Metrics(plane.registry, f"{_GROUP}/{_VERSION}", entry) for entry in facts)


def seed(plane: Plane) -> Iterator[Object]:
    service = local_service(_GROUP, _VERSION, (100, 100), "")
    del service["metadata"]["labels"]
    yield service | {"status": {"conditions": [LOCAL | {"lastTransitionTime": NOW}]}}
