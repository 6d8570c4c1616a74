"""A namespace's LimitRanges give containers default resources, and bound what pods and claims ask for."""

from collections.abc import Iterator

from ..gocompat.text import aggregate
from ..helpers.pod_resources import Amounts, container_totals, parse_amounts
from ..meta.objects import Object, annotations_of, dig
from ..meta.quantity import Quantity
from .plugin import CREATE, UPDATE, Attributes, Plugin

_CONTAINERS = {"containers": "container", "initContainers": "init container"}
_CLAIM = "PersistentVolumeClaim"


class LimitRanger(Plugin):
    concerns = {"pods": (CREATE,), "pods/resize": (UPDATE,), "persistentvolumeclaims": (CREATE, UPDATE)}

    async def mutate(self, attributes: Attributes) -> None:
        if attributes.resource == "pods":
            for limits in self._ranges(attributes):
                _fill_in(attributes.new, [limit for limit in limits if limit["type"] == "Container"])

    async def validate(self, attributes: Attributes) -> None:
        for limits in self._ranges(attributes):
            faults = [
                fault
                for limit in limits
                for requests, caps in _bounded(attributes, limit["type"])
                for fault in _faults(limit, requests, caps)
            ]
            if faults:
                raise attributes.forbid(aggregate(faults))

    def _ranges(self, attributes: Attributes) -> list[list[Object]]:
        if dig(attributes.old, "metadata", "deletionTimestamp"):
            return []
        ranges = self.informer("limitranges").in_namespace(attributes.namespace)
        return [found["spec"].get("limits") or [] for found in ranges]


def _fill_in(pod: Object, limits: list[Object]) -> None:
    defaults = {
        side: {name: amount for limit in limits for name, amount in limit.get(field, {}).items()}
        for side, field in (("request", "defaultRequest"), ("limit", "default"))
    }
    notes = []
    for field, title in _CONTAINERS.items():
        for container in pod["spec"].get(field) or ():
            for side, amounts in defaults.items():
                own = container["resources"].get(f"{side}s") or {}
                if missing := sorted(amounts.keys() - own.keys()):
                    container["resources"][f"{side}s"] = amounts | own
                    notes.append(f"{', '.join(missing)} {side} for {title} {container['name']}")
    if notes:
        note = {"kubernetes.io/limit-ranger": f"LimitRanger plugin set: {'; '.join(notes)}"}
        pod["metadata"]["annotations"] = annotations_of(pod) | note


def _bounded(attributes: Attributes, kind: str) -> Iterator[tuple[Amounts, Amounts]]:
    """The requests and the limits of each thing that a limit of this type applies to."""
    spec = attributes.new["spec"]
    if attributes.resource != "pods":
        if kind == _CLAIM:
            yield _declared(spec, "requests"), {}
    elif kind == "Container":
        for container in (*spec["containers"], *(spec.get("initContainers") or ())):
            yield _declared(container, "requests"), _declared(container, "limits")
    elif kind == "Pod":
        yield _of_pod(attributes.new, "requests"), _of_pod(attributes.new, "limits")


def _declared(holder: Object, side: str) -> Amounts:
    return parse_amounts(dig(holder, "resources", side))


def _of_pod(pod: Object, side: str) -> Amounts:
    own = _declared(pod["spec"], side)
    return container_totals(pod, side) | {name: own[name] for name in ("cpu", "memory") if name in own}


def _faults(limit: Object, requests: Amounts, limits: Amounts) -> Iterator[str]:
    kind, sides = limit["type"], {"request": requests, "limit": limits}
    needed_for_max = "request" if kind == _CLAIM else "limit"
    for field, title, needed, sign in (("min", "minimum", "request", -1), ("max", "maximum", needed_for_max, 1)):
        for name, bound in parse_amounts(limit.get(field)).items():
            rule = f"{title} {name} usage per {kind} is {bound}"
            found = {side: sides[side][name] for side in (needed, *sides) if name in sides[side]}
            beyond = [side for side, amount in found.items() if (amount.milli_value - bound.milli_value) * sign > 0]
            if needed not in found:
                yield f"{rule}.  No {needed} is specified"
            elif beyond:
                yield f"{rule}, but {beyond[0]} is {found[beyond[0]]}"
    for name, bound in parse_amounts(limit.get("maxLimitRequestRatio") if kind != _CLAIM else None).items():
        if fault := _ratio_fault(requests.get(name, Quantity()), limits.get(name, Quantity()), bound):
            yield f"{name} max limit to request ratio per {kind} is {bound}, but {fault}"


def _ratio_fault(request: Quantity, limit: Quantity, bound: Quantity) -> str:
    for side, amount in (("request", request), ("limit", limit)):
        if not amount.sign:
            return f"no {side} is specified or {side} is 0"
    most = 2**63 - 1  # as in Go, and so the quotient fits a float
    ratio = min(limit.milli_value, most * 1000) / request.milli_value
    return f"provided ratio is {ratio:f}" if ratio * 1000 > bound.milli_value else ""
