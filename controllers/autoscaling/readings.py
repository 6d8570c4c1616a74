"""PodMetrics and NodeMetrics, made when they are read."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...registry.catalog.catalog import Catalog
from ...registry.meta import errors
from ...registry.meta.objects import Object, labels_of
from ...registry.meta.quantity import Quantity
from ...registry.rest.handler import Handler, Scope
from ...registry.rest.informer import InformerFactory
from ...registry.rest.listing import ListOptions, Page
from ...registry.rest.printers import NAME, Column
from ...registry.rest.records import key_for
from ...registry.rest.request import Reply, Request
from ...registry.rest.resources import store_of
from ..pods import by_node
from .usage import RESOURCES, Usage

_WINDOW = "15s"


class _Readings(Handler, ABC):
    columns = (NAME, *(Column(name, format="quantity") for name in RESOURCES), Column("Window", format="duration"))

    def __init__(self, scope: Scope, *, usage: Usage, informer: InformerFactory, catalog: Catalog) -> None:
        super().__init__(scope)
        self.usage = usage
        self.informer = informer
        self.catalog = catalog

    @abstractmethod
    def measure(self, subjects: list[Object]) -> dict[str, Object]:
        """The fields of each reading, by key. A subject of which nothing is known is left out."""

    def cells(self, obj: Object, now: float) -> list[Any]:
        parts = obj.get("containers") or [obj]
        totals = (sum((Quantity.parse(part["usage"][name]) for part in parts), Quantity()) for name in RESOURCES)
        return [obj["metadata"]["name"], *map(str, totals), obj["window"]]

    async def get(self, request: Request) -> Reply:
        subject = self.informer(self.resource.plural).objects.get(request.key)
        for reading in self._read([subject] if subject else []):
            return Reply(obj=reading)
        raise errors.not_found(self.resource.qualified, request.name)

    async def list(self, request: Request, options: ListOptions) -> Page:
        subjects = self.catalog.named(self.resource.plural)
        request = replace(request, endpoint=subjects.endpoints[""])
        page = await store_of(subjects).list(request, ListOptions(options.labels, options.fields))
        return Page(objects=[*self._read(await subjects.load(page.records))])

    def _read(self, subjects: Iterable[Object]) -> Iterable[Object]:
        by_key, now = {key_for(subject): subject for subject in subjects}, self.clock.timestamp()
        for key, fields in self.measure([*by_key.values()]).items():
            meta = {
                name: by_key[key]["metadata"][name] for name in ("name", "namespace") if name in by_key[key]["metadata"]
            }
            meta |= {"creationTimestamp": now, "labels": labels_of(by_key[key])}
            yield {"metadata": meta, "timestamp": now, "window": _WINDOW, **fields}


class PodReadings(_Readings):
    def measure(self, subjects: list[Object]) -> dict[str, Object]:
        return {
            key: {"containers": [{"name": name, "usage": _total([amounts])} for name, amounts in usage.items()]}
            for key, usage in self.usage.of_pods(subjects).items()
        }


class NodeReadings(_Readings):
    def measure(self, subjects: list[Object]) -> dict[str, Object]:
        pods = self.informer("pods")
        used = self.usage.of_pods(pods.all())

        def on(node: str) -> list[dict[str, int]]:
            return [amounts for pod in pods.lookup(by_node, node) for amounts in used.get(key_for(pod), {}).values()]

        return {key_for(node): {"usage": _total(on(key_for(node)))} for node in subjects}


def _total(parts: list[dict[str, int]]) -> dict[str, str]:
    cpu, memory = (sum(part.get(name, 0) for part in parts) for name in RESOURCES)
    return {"cpu": str(Quantity.from_milli(cpu)), "memory": str(Quantity.from_int(memory // 1000, "BinarySI"))}
