"""From a selector to its objects and from an object to the selectors that take it, through indexes."""

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache

import orjson

from ...registry.meta.objects import Object, labels_of
from ...registry.meta.selectors import EVERYTHING, Selector
from ...registry.rest.informer import Informer
from ...storage.log import Log
from ...storage.record import Record


def select(log: Log, resource: str, namespace: str, selector: Selector = EVERYTHING) -> list[Record]:
    """In order of name."""
    found = log.candidates(resource, selector.exact(), {"metadata.namespace": namespace}, "", log.revision)
    return [
        record
        for record in found
        if record.fields.get("metadata.namespace", "") == namespace and selector.matches(record.labels)
    ]


def parse_selector(selector: Object) -> Selector:
    """`Selector.of`, for one that is asked about again and again, as a workload's is for each of its pods."""
    return _parsed(orjson.dumps(selector))


@lru_cache(1024)
def _parsed(text: bytes) -> Selector:
    return Selector.of(orjson.loads(text))


class Selectors:
    """The objects of an informer that select others in their namespace, such as Services."""

    def __init__(self, informer: Informer, selector_of: Callable[[Object], Selector | None]) -> None:
        """`selector_of` gives None for one that selects nothing."""
        self._informer = informer
        self._selector_of = selector_of
        self._indexer = self._by_demand  # the informer knows an index by its function

    def taking(self, obj: Object) -> Iterator[Object]:
        labels, namespace = labels_of(obj), obj["metadata"].get("namespace", "")
        for demand in (None, *labels.items()):
            for found in self._informer.lookup(self._indexer, (namespace, demand)):
                if (selector := self._selector_of(found)) is not None and selector.matches(labels):
                    yield found

    def _by_demand(self, obj: Object) -> Iterator[Hashable]:
        """One label that it demands, if it demands any."""
        if (selector := self._selector_of(obj)) is not None:
            yield obj["metadata"].get("namespace", ""), next(iter(selector.exact().items()), None)
