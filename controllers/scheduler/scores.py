"""The scores that follow from a pod and a node alone: 0 to 100 for each node, or none where one has no say."""

from collections import Counter
from collections.abc import Collection, Mapping

from ...registry.meta.objects import Object, dig
from ..nodes.placement import PREFERRED, matches_term, taints_of, untolerated
from .occupancy import Demand, Load, allocatable

_RESOURCES = ("cpu", "memory")
_SMALL_IMAGE, _LARGE_IMAGE = 23 * 2**20, 1000 * 2**20


def taint_toleration(spec: Object, nodes: list[Object]) -> list[int]:
    counts = [
        len(untolerated(spec, taints, ("PreferNoSchedule",))) if taints else 0 for taints in map(taints_of, nodes)
    ]
    return [100 - score for score in _normalized(counts)]


def node_affinity(spec: Object, nodes: list[Object]) -> list[int]:
    if not (liked := dig(spec, "affinity", "nodeAffinity", PREFERRED)):
        return []
    return _normalized([sum(e["weight"] for e in liked if matches_term(e["preference"], node)) for node in nodes])


def _normalized(values: list[int]) -> list[int]:
    most = max(values)
    return [100 * value // most for value in values] if most else []


def least_allocated(demand: Demand, loads: Mapping[str, Load], nodes: list[Object]) -> list[int]:
    wanted = [(name, demand.amounts.get(name, 0) + demand.assumed[name]) for name in _RESOURCES]

    def score(node: Object) -> int:
        load = loads[node["metadata"]["name"]]
        shares = [
            100 * max(room - amount - load.amounts[name] - load.assumed[name], 0) // room
            for name, amount in wanted
            if (room := allocatable(node, name))
        ]
        return sum(shares) // (len(shares) or 1)

    return list(map(score, nodes))


def balanced_allocation(demand: Demand, loads: Mapping[str, Load], nodes: list[Object]) -> list[int]:
    wanted = {name: demand.amounts.get(name, 0) for name in _RESOURCES}

    def score(node: Object) -> int:
        used = loads[node["metadata"]["name"]].amounts
        shares = [min(used[name] + wanted[name], room) / room for name in wanted if (room := allocatable(node, name))]
        return int(100 * (1 - (max(shares, default=0) - min(shares, default=0)) / 2))

    return list(map(score, nodes)) if any(wanted.values()) else []


def image_locality(spec: Object, spread: Mapping[str, float], nodes: list[Object]) -> list[int]:
    images = [_tagged(container["image"]) for container in (*spec.get("initContainers", ()), *spec["containers"])]
    most = _LARGE_IMAGE * len(images)

    def score(node: Object) -> int:
        sizes = _image_sizes(node)
        total = sum(int(sizes[image] * spread[image]) for image in images if image in sizes)
        return 100 * (min(max(total, _SMALL_IMAGE), most) - _SMALL_IMAGE) // (most - _SMALL_IMAGE)

    return list(map(score, nodes)) if spread else []


def image_spread(nodes: Collection[Object]) -> dict[str, float]:
    """The share of the nodes that has each image."""
    counts = Counter(name for node in nodes for name in _image_sizes(node))
    return {name: count / len(nodes) for name, count in counts.items()}


def _image_sizes(node: Object) -> dict[str, int]:
    images = node["status"].get("images", ())
    return {name: image.get("sizeBytes", 0) for image in images for name in image.get("names") or ()}


def _tagged(image: str) -> str:
    return image if ":" in image.rpartition("/")[2] else f"{image}:latest"
