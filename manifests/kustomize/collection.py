"""The resources of a build, indexed so that a step which is meant for a few does not look at all."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from .resources import Id, Resource

Facet = Callable[[Resource], Iterable[str]]  # the terms by which a resource is found, such as its names


def names(resource: Resource) -> Iterable[str]:
    return (known.name for known in resource.ids)


def kinds(resource: Resource) -> Iterable[str]:
    return (known.kind for known in resource.ids)


def namespaces(resource: Resource) -> Iterable[str]:
    return (resource.namespace, *(known.namespace for known in resource.ids))


def labels(resource: Resource) -> Iterable[str]:
    return map("=".join, resource.labels.items())


def annotations(resource: Resource) -> Iterable[str]:
    return map("=".join, resource.annotations.items())


class Query(NamedTuple):
    """For the term `text` or, with `fits`, for every term that contains `text` and fits."""

    facet: Facet
    text: str
    fits: Callable[[str], object] | None = None


class _Index:
    def __init__(self, resources: Iterable[Resource]) -> None:
        self.stale = set(resources)
        self._holders: defaultdict[str, set[Resource]] = defaultdict(set)

    def holders(self, query: Query) -> list[set[Resource]]:
        while self.stale:
            resource = self.stale.pop()
            for term in query.facet(resource):
                self._holders[term].add(resource)
        _, text, fits = query
        terms = [term for term in self._holders if text in term and fits(term)] if fits else [text]
        return [self._holders[term] for term in terms]


class Resources:
    """Whoever is handed a resource may change it, so it is indexed again before the next search."""

    def __init__(self, resources: Iterable[Resource] = ()) -> None:
        self._positions: dict[Resource, int] = {}
        self._counter = count()
        self._indexes: dict[Facet, _Index] = {}
        self.extend(resources)

    def __iter__(self) -> Iterator[Resource]:
        self._indexes.clear()
        return iter(list(self._positions))

    def __contains__(self, resource: Resource) -> bool:
        return resource in self._positions

    def extend(self, resources: Iterable[Resource]) -> None:
        added = dict(zip(resources, self._counter, strict=False))
        self._positions |= added
        self._mark_stale(list(added))

    def remove(self, resource: Resource) -> None:
        del self._positions[resource]

    def candidates(self, *queries: Query) -> list[Resource]:
        """In order, all that answer every query, and maybe others. A query without text or pattern asks nothing."""
        answers = [self._index(query.facet).holders(query) for query in queries if query.text or query.fits]
        if not answers:
            return list(self)
        fewest = min(answers, key=lambda groups: sum(map(len, groups)))
        found = sorted({one for group in fewest for one in group if one in self}, key=self._positions.__getitem__)
        self._mark_stale(found)
        return found

    def once_called(self, wanted: Id) -> list[Resource]:
        queries = Query(names, wanted.name), Query(namespaces, wanted.namespace), Query(kinds, wanted.kind)
        return [resource for resource in self.candidates(*queries) if wanted in resource.ids]

    def _index(self, facet: Facet) -> _Index:
        if facet not in self._indexes:
            self._indexes[facet] = _Index(self._positions)
        return self._indexes[facet]

    def _mark_stale(self, resources: list[Resource]) -> None:
        for index in self._indexes.values():
            index.stale.update(resources)
