"""Schema conflicts: mutators that cannot all be right about the type of a field."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from .kinds import MutatorId
from .location import Item
from .mutator import BoundMutator, Mutator

Group = list[BoundMutator[Any]]


def find_conflicts(mutators: Iterable[Mutator[Any]]) -> dict[MutatorId, set[MutatorId]]:
    """For each mutator in a conflict, all the parties to it."""
    by_binding: dict[tuple[str, ...], Group] = defaultdict(list)
    for mutator in mutators:
        if isinstance(mutator, BoundMutator):
            for binding in set().union(*(entry.bindings() for entry in mutator.spec.apply_to)):
                by_binding[binding].append(mutator)
    conflicts: dict[MutatorId, set[MutatorId]] = defaultdict(set)
    for group in {tuple(group) for group in by_binding.values()}:
        for parties in _conflicts_below(list(group), 0):
            for party in parties:
                conflicts[party.id].update(other.id for other in parties)
    return dict(conflicts)


def _conflicts_below(group: Group, depth: int) -> Iterator[Group]:
    """`group` agrees on the first `depth` nodes of the path, key values apart."""
    by_field: dict[str, Group] = defaultdict(list)
    for mutator in group:
        node = mutator.path.nodes[depth]
        by_field[node if isinstance(node, str) else node.key].append(mutator)
    for sharing in by_field.values():
        by_type: dict[str, Group] = defaultdict(list)
        for mutator in sharing:
            if implied := _implied_type(mutator, depth):
                by_type[implied].append(mutator)
        if len(by_type) > 1:
            yield [mutator for agreeing in by_type.values() for mutator in agreeing]
        going_on = [mutator for mutator in sharing if len(mutator.path.nodes) > depth + 1]
        ending = [mutator for mutator in sharing if mutator.must_terminate and mutator not in going_on]
        if ending and going_on:
            yield ending + going_on
        for agreeing in by_type.values():
            yield from _conflicts_below([mutator for mutator in agreeing if mutator in going_on], depth + 1)


def _implied_type(mutator: BoundMutator[Any], depth: int) -> str | None:
    if depth + 1 == len(mutator.path.nodes):
        return mutator.leaf_type
    following = mutator.path.nodes[depth + 1]
    return f"list by {following.key}" if isinstance(following, Item) else "map"
