"""Which autoscalers take in a pod, going by the selectors that their targets last reported."""

from collections.abc import Hashable, Iterator

from ...registry.meta.objects import Object, labels_of
from ...registry.meta.selectors import Selector


class Reach:
    def __init__(self) -> None:
        self._selectors: dict[Hashable, dict[str, Selector]] = {}  # by namespace and one label that they demand
        self._demands: dict[str, Hashable] = {}

    def put(self, key: str, namespace: str, selector: Selector) -> None:
        self.remove(key)
        self._demands[key] = demand = namespace, next(iter(selector.exact().items()), None)
        self._selectors.setdefault(demand, {})[key] = selector

    def remove(self, key: str) -> None:
        if demand := self._demands.pop(key, None):
            del self._selectors[demand][key]
            if not self._selectors[demand]:
                del self._selectors[demand]

    def taking(self, pod: Object) -> Iterator[str]:
        labels = labels_of(pod)
        for label in (None, *labels.items()):
            for key, selector in self._selectors.get((pod["metadata"]["namespace"], label), {}).items():
                if selector.matches(labels):
                    yield key
