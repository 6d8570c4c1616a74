"""The volumes that no claim has, grouped so that finding the best for a claim reads few of them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...registry.helpers.storage_classes import storage_class_of
from ...registry.meta.objects import Object, labels_of
from ...registry.meta.selectors import Selector
from ...registry.rest.informer import Informer
from ...registry.rest.records import key_for
from ..runtime.owners import is_leaving
from .matching import capacity, is_reachable, mismatches


class _Offer(NamedTuple):
    """What volumes have in common that suit the same claims. The one that wastes least sorts first."""

    mode_count: int
    size: int
    access_modes: tuple[str, ...]
    volume_mode: str
    attributes_class: str

    @classmethod
    def of(cls, volume: Object) -> "_Offer":
        spec = volume["spec"]
        modes, others = sorted({*spec["accessModes"]}), ("volumeMode", "volumeAttributesClassName")
        return cls(len(modes), capacity(volume).value, tuple(modes), *(spec.get(name, "") for name in others))


def is_free(volume: Object) -> bool:
    return "claimRef" not in volume["spec"] and volume["status"].get("phase") == "Available" and not is_leaving(volume)


def suits(volume: Object, claim: Object) -> bool:
    return not any(mismatches(volume, claim)) and _selector(claim).matches(labels_of(volume))


def _selector(claim: Object) -> Selector:
    return Selector.of(claim["spec"].get("selector") or {})


class FreeVolumes:
    def __init__(self, volumes: Informer) -> None:
        self._by_class: dict[str, dict[_Offer, dict[str, Object]]] = {}
        self._withheld: set[str] = set()
        volumes.observers.append(self._changed)
        for volume in volumes.all():
            self._changed(None, volume)

    def _changed(self, old: Object | None, new: Object | None) -> None:
        if old and is_free(old):
            offers, offer = self._by_class[storage_class_of(old)], _Offer.of(old)
            del offers[offer][key_for(old)]
            if not offers[offer]:
                del offers[offer]
        if new and is_free(new):
            self._by_class.setdefault(storage_class_of(new), {}).setdefault(_Offer.of(new), {})[key_for(new)] = new

    def best(self, claim: Object, node: Object | None = None, *, but: Collection[Object] = ()) -> Object | None:
        selector = _selector(claim)
        for name, volume in self._fitting(claim):
            is_open = name not in self._withheld and volume not in but and selector.matches(labels_of(volume))
            if is_open and (node is None or is_reachable(volume, node)):
                return volume
        return None

    def _fitting(self, claim: Object) -> Iterator[tuple[str, Object]]:
        offers = self._by_class.get(storage_class_of(claim), {})
        for volumes in map(offers.__getitem__, sorted(offers)):
            if not any(mismatches(next(iter(volumes.values())), claim)):
                yield from volumes.items()

    @contextmanager
    def withheld(self, volumes: Iterable[Object]) -> Iterator[None]:
        """While they are being reserved."""
        names = set(map(key_for, volumes))
        self._withheld |= names
        try:
            yield
        finally:
            self._withheld -= names
