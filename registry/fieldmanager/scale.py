"""Carrying the ownership of a replica count between an object and its Scale."""

from functools import lru_cache

from ..meta.objects import Object
from .entries import Owners, VersionedSet, read_stored, write_entries
from .fieldset import Tree, difference, intersection, tree_of

ReplicasPaths = dict[str, tuple[str, ...]]  # by the parent's apiVersion; empty where a version cannot be scaled

_SCALE_VERSION = "autoscaling/v1"
_SCALE_REPLICAS = tree_of([("spec", "replicas")])


def scale_entries(parent_entries: list[Object] | None, replicas_paths: ReplicasPaths) -> list[Object] | None:
    """An entry for each manager that owns the parent's replica count."""
    owners = {
        owner: VersionedSet(_SCALE_REPLICAS, _SCALE_VERSION, held.time)
        for owner, held in read_stored(parent_entries).items()
        if intersection(held.fields, _only(replicas_paths.get(held.api_version)))
    }
    return write_entries(owners)


def parent_entries(
    parent_entries: list[Object] | None,
    scale_entries: list[Object] | None,
    parent_api_version: str,
    replicas_paths: ReplicasPaths,
) -> list[Object] | None:
    """The parent's entries after a write to its Scale."""
    before, on_scale = read_stored(parent_entries), read_stored(scale_entries)
    owners: Owners = {}
    for owner, held in before.items():
        if held.api_version not in replicas_paths:
            continue
        replicas = _only(replicas_paths[held.api_version])
        if not intersection(held.fields, replicas) or on_scale.pop(owner, None) is not None:
            owners[owner] = held
        elif rest := difference(held.fields, replicas):
            owners[owner] = held.holding(rest)
    for owner, held in on_scale.items():
        if intersection(held.fields, _SCALE_REPLICAS):
            time = before[owner].time if owner in before else None
            owners[owner] = VersionedSet(_only(replicas_paths[parent_api_version]), parent_api_version, time)
    return write_entries(owners)


@lru_cache(maxsize=64)
def _only(path: tuple[str, ...] | None) -> Tree:
    return tree_of([path]) if path else {}
