"""Which objects a name may have meant, when several overlays have each made their own of one base."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import NamedTuple

from .fieldspec import Gvk
from .resources import NO_NAMESPACE, Resource


class Sight(NamedTuple):
    """The namespaces that a referrer can see into."""

    own: str
    bound: frozenset[str]  # those of a RoleBinding's ServiceAccounts

    @property
    def namespaces(self) -> tuple[str, ...]:
        return self.own, NO_NAMESPACE, *self.bound

    def sees(self, other: Resource) -> bool:
        neighbours = other.id.namespace == self.own or NO_NAMESPACE in (other.id.namespace, self.own)
        return neighbours or (other.id.kind == "ServiceAccount" and other.namespace in self.bound)


class _Affixes:
    """Objects by the prefixes, or the suffixes, that they were given."""

    def __init__(self, given: Iterable[tuple[Resource, list[str]]]) -> None:
        self._exactly: defaultdict[tuple[str, ...], list[Resource]] = defaultdict(list)
        self._ending: defaultdict[tuple[str, ...], list[Resource]] = defaultdict(list)
        for resource, affixes in given:
            self._exactly[tuple(affixes)].append(resource)
            for ending in _endings(affixes):
                self._ending[ending].append(resource)

    def ending_like(self, affixes: list[str]) -> list[list[Resource]]:
        whole, *shorter = _endings(affixes)
        return [self._ending[whole], *(self._exactly[ending] for ending in shorter)]


class Namesakes:
    def __init__(self, resources: list[Resource]) -> None:
        self._all = resources
        self._prefixes = _Affixes((resource, resource.prefixes) for resource in resources)
        self._suffixes = _Affixes((resource, resource.suffixes) for resource in resources)

    def closest_to(self, referrer: Resource) -> list[Resource]:
        """Of several, prefer those that went through the same overlays as the referrer."""
        if len(self._all) < 2:
            return self._all
        near = _fewest(self._prefixes.ending_like(referrer.prefixes), self._suffixes.ending_like(referrer.suffixes))
        found = [other for other in near if _same_overlays(other, referrer, lenient=True)]
        return found if len(found) < 2 else [other for other in found if _same_overlays(other, referrer, lenient=False)]


class Referrals:
    def __init__(self, resources: list[Resource]) -> None:
        # By an earlier name, and by the first namespace, the last one, or None.
        self._renamed: defaultdict[tuple[str, str | None], list[Resource]] = defaultdict(list)
        self._moved_to: defaultdict[str, set[str]] = defaultdict(set)  # by the first namespace
        for resource in resources:
            first, last = resource.ids[0].namespace, resource.id.namespace
            self._moved_to[first].add(last)
            for key in {(old.name, namespace) for old in resource.earlier for namespace in (first, last, None)}:
                self._renamed[key].append(resource)
        self.namesakes = cache(self._namesakes)

    def _namesakes(self, name: str, kinds: tuple[Gvk, ...], sight: Sight, namespace: str | None) -> Namesakes:
        """`namespace` is the one that the reference gives, if any."""
        in_sight = (None,) if sight.own == NO_NAMESPACE else sight.namespaces
        near = _fewest([self._renamed[name, place] for place in in_sight], [self._renamed[name, namespace]])
        found = [one for one in near if sight.sees(one) and all(any(map(kind.selects, one.ids[:-1])) for kind in kinds)]
        if namespace is not None:
            end = 0 if self._began_in_sight(namespace, sight) else -1
            found = [one for one in found if one.ids[end].namespace == namespace]
        return Namesakes(found)

    def _began_in_sight(self, namespace: str, sight: Sight) -> bool:
        """If any object in sight began in a namespace, a reference means that and not a current one."""
        places = self._moved_to[namespace]
        if sight.own == NO_NAMESPACE:
            return bool(places)
        return any(place in places for place in sight.namespaces)


def _fewest(*choices: list[list[Resource]]) -> Iterable[Resource]:
    return dict.fromkeys(chain(*min(choices, key=lambda groups: sum(map(len, groups)))))


def _endings(affixes: list[str]) -> list[tuple[str, ...]]:
    return [tuple(affixes[start:]) for start in range(len(affixes) + 1)]


def _same_overlays(one: Resource, other: Resource, *, lenient: bool) -> bool:
    return _end_alike(one.prefixes, other.prefixes, lenient) and _end_alike(one.suffixes, other.suffixes, lenient)


def _end_alike(ours: list[str], theirs: list[str], lenient: bool) -> bool:
    shared = min(len(ours), len(theirs))
    return ours[-shared:] == theirs[-shared:] if shared else lenient or ours == theirs
