"""Carrying the ownership of a replica count between an object and its Scale."""

from functools import lru_cache

from ..meta.objects import Object
from .entries import Claim, Owners, read_stored, write_entries
from .fieldset import Tree, difference, intersection, tree_of

ReplicasPaths = dict[str, tuple[str, ...]]  # by the parent's apiVersion; empty where a version cannot be scaled

_SCALE_VERSION = "autoscaling/v1"
_SCALE_REPLICAS = tree_of([("spec", "replicas")])


def scale_entries(parent_entries: list[Object] | None, replicas_paths: ReplicasPaths) -> list[Object] | None:
    """An entry for each manager that owns the parent's replica count."""
    owners = {
        owner: Claim(_SCALE_REPLICAS, _SCALE_VERSION, claim.time)
        for owner, claim in read_stored(parent_entries).items()
        if intersection(claim.fields, _only(replicas_paths.get(claim.api_version)))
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
    for owner, claim in before.items():
        if claim.api_version not in replicas_paths:
            continue
        replicas = _only(replicas_paths[claim.api_version])
        if not intersection(claim.fields, replicas) or on_scale.pop(owner, None) is not None:
            owners[owner] = claim
        elif rest := difference(claim.fields, replicas):
            owners[owner] = claim.holding(rest)
    for owner, claim in on_scale.items():
        if intersection(claim.fields, _SCALE_REPLICAS):
            time = before[owner].time if owner in before else None
            owners[owner] = Claim(_only(replicas_paths[parent_api_version]), parent_api_version, time)
    return write_entries(owners)


@lru_cache(maxsize=64)
def _only(path: tuple[str, ...] | None) -> Tree:
    return tree_of([path]) if path else {}
