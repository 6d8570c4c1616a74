"""Which zone or node each ready endpoint should serve."""

import math
from collections import Counter
from collections.abc import Collection

from ...registry.meta.objects import Object, annotations_of, labels_of
from ...registry.meta.quantity import Quantity
from ..nodes.placement import is_node_ready

ZONE = "topology.kubernetes.io/zone"

_MODES = ("service.kubernetes.io/topology-aware-hints", "service.kubernetes.io/topology-mode")
_CONTROL_PLANE = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
_OVERLOAD = 1.2  # the most that an endpoint may be given, against its fair share


def is_topology_aware(service: Object) -> bool:
    annotations = annotations_of(service)
    return next((annotations[name] for name in _MODES if name in annotations), "") in ("Auto", "auto")


def hint_nearby(endpoints: list[Object], distribution: str | None) -> None:
    """After a Service's `trafficDistribution`."""
    for endpoint in endpoints if distribution else ():
        hints = {"forZones": [{"name": endpoint["zone"]}]} if "zone" in endpoint else {}
        if distribution == "PreferSameNode" and "nodeName" in endpoint:
            hints["forNodes"] = [{"name": endpoint["nodeName"]}]
        if hints:
            endpoint["hints"] = hints


def zone_and_cpu(node: Object | None) -> tuple[str, int] | None:
    """None for a node that has no part in the zones' shares."""
    if node is None or not is_node_ready(node) or not labels_of(node).keys().isdisjoint(_CONTROL_PLANE):
        return None
    return labels_of(node).get(ZONE, ""), Quantity.parse(
        node["status"].get("allocatable", {}).get("cpu", "0")
    ).milli_value


def zone_shares(nodes: Collection[Object]) -> dict[str, float]:
    """Each zone's share of the CPUs. Empty unless every node tells, and there are two zones."""
    cpus: Counter[str] = Counter()
    for zone, cpu in filter(None, map(zone_and_cpu, nodes)):
        if not zone or cpu <= 0:
            return {}
        cpus[zone] += cpu
    return {zone: cpu / cpus.total() for zone, cpu in sorted(cpus.items())} if len(cpus) > 1 else {}


def hint_by_shares(endpoints: list[Object], shares: dict[str, float]) -> str:
    """Each zone gets endpoints in proportion to its share, its own first. Returns why not, if that cannot be done."""
    count = len(endpoints)
    least = {zone: math.ceil(share * count * (1 / _OVERLOAD)) for zone, share in shares.items()}
    if fault := _fault(endpoints, least):
        return fault
    have = Counter(endpoint["zone"] for endpoint in endpoints)
    moves = _moves({zone: have[zone] - max(share * count, least[zone]) for zone, share in shares.items()})
    for endpoint in endpoints:
        away = moves.get(endpoint["zone"])
        endpoint["hints"] = {"forZones": [{"name": away.pop() if away else endpoint["zone"]}]}
    return ""


def _fault(endpoints: list[Object], least: dict[str, int]) -> str:
    numbers = f"({len(endpoints)} endpoints, {len(least)} zones)"
    if not least:
        return "Insufficient Node information: allocatable CPU or zone not specified on one or more nodes"
    if len(least) > len(endpoints):
        return f"Insufficient number of endpoints {numbers}"
    if sum(least.values()) > len(endpoints):
        return (
            f"Unable to allocate minimum required endpoints to each zone without exceeding overload threshold {numbers}"
        )
    return "" if all("zone" in each for each in endpoints) else "One or more endpoints do not have a zone specified"


def _moves(surplus: dict[str, float]) -> dict[str, list[str]]:
    """For each zone, the zones that it gives an endpoint to."""
    moves: dict[str, list[str]] = {}
    while True:
        giver, taker = max(surplus, key=surplus.__getitem__), min(surplus, key=surplus.__getitem__)
        smaller, larger = sorted((surplus[giver], -surplus[taker]))
        if larger < 1 or smaller < 0.5:
            return moves
        moves.setdefault(giver, []).append(taker)
        surplus[giver] -= 1
        surplus[taker] += 1
