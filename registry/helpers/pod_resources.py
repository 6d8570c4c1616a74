"""What a pod asks of its node. These take a Pod or a pod template, and never change it."""

from collections.abc import Callable, Mapping

from ..meta.objects import Object, condition_of
from ..meta.quantity import Quantity
from .containers import is_sidecar
from .resource_names import is_huge_pages

Amounts = dict[str, Quantity]

QOS_RESOURCES = ("cpu", "memory")


def parse_amounts(texts: Mapping[str, str] | None) -> Amounts:
    return {name: Quantity.parse(text) for name, text in texts.items()} if texts else {}


def add_amounts(total: Amounts, more: Amounts) -> Amounts:
    if not total or not more:
        return total | more
    return total | {name: total[name] + amount if name in total else amount for name, amount in more.items()}


def max_amounts(first: Amounts, second: Amounts) -> Amounts:
    if not first or not second:
        return first | second
    return first | {name: amount for name, amount in second.items() if name not in first or amount > first[name]}


def is_pod_level_resource(name: str) -> bool:
    return name in QOS_RESOURCES or is_huge_pages(name)


def pod_requests(pod: Object, *, overhead: bool = True, use_status: bool = False) -> Amounts:
    """With `use_status`, a container that is being resized counts with the most that it may hold."""
    total = container_totals(pod, "requests", use_status=use_status) | _pod_level(pod["spec"], "requests")
    return add_amounts(total, parse_amounts(pod["spec"].get("overhead"))) if overhead else total


def pod_limits(pod: Object, *, overhead: bool = True, use_status: bool = False) -> Amounts:
    total = container_totals(pod, "limits", use_status=use_status) | _pod_level(pod["spec"], "limits")
    extra = parse_amounts(pod["spec"].get("overhead") if overhead else None)
    return add_amounts(total, {name: amount for name, amount in extra.items() if name in total and total[name].sign})


def container_totals(pod: Object, side: str, *, use_status: bool = False) -> Amounts:
    """The containers' "requests" or "limits" at their peak: init containers run in turn, beside earlier sidecars."""
    spec, held = pod["spec"], _holdings(pod, side) if use_status else lambda container: _declared(container, side)
    running: Amounts = {}
    peak: Amounts = {}
    for container in spec.get("initContainers") or ():
        if is_sidecar(container):
            running = add_amounts(running, held(container))
        else:
            peak = max_amounts(peak, add_amounts(_declared(container, side), running))
    total: Amounts = {}
    for container in spec.get("containers") or ():
        total = add_amounts(total, held(container))
    return max_amounts(add_amounts(total, running), peak)


def _declared(holder: Object, side: str) -> Amounts:
    return parse_amounts((holder.get("resources") or {}).get(side))


def _pod_level(spec: Object, side: str) -> Amounts:
    if "resources" not in spec:
        return {}
    return {name: amount for name, amount in _declared(spec, side).items() if is_pod_level_resource(name)}


def _holdings(pod: Object, side: str) -> Callable[[Object], Amounts]:
    status = pod.get("status") or {}
    reports = (*status.get("containerStatuses", ()), *status.get("initContainerStatuses", ()))
    reported = {report["name"]: report for report in reports if "resources" in report}
    infeasible = (condition_of(pod, "PodResizePending") or {}).get("reason") == "Infeasible"

    def held(container: Object) -> Amounts:
        report = reported.get(container["name"])
        if report is None:
            return _declared(container, side)
        actual = _declared(report, side)
        if side == "requests":
            actual = max_amounts(actual, parse_amounts(report.get("allocatedResources")))
        return actual if infeasible else max_amounts(_declared(container, side), actual)

    return held


def qos_class(pod: Object) -> str:
    """Computed from the spec, whatever the status says."""
    spec = pod["spec"]
    holders = [spec] if "resources" in spec else [*(spec.get("containers") or ()), *spec.get("initContainers", ())]
    requests: Amounts = {}
    limits: Amounts = {}
    all_limited = True
    for holder in holders:
        own_limits = _counted(holder, "limits")
        requests, limits = add_amounts(requests, _counted(holder, "requests")), add_amounts(limits, own_limits)
        all_limited = all_limited and len(own_limits) == len(QOS_RESOURCES)
    if not requests and not limits:
        return "BestEffort"
    return "Guaranteed" if all_limited and requests == limits else "Burstable"


def _counted(holder: Object, side: str) -> Amounts:
    amounts = _declared(holder, side)
    return {name: amount for name, amount in amounts.items() if name in QOS_RESOURCES and amount.sign > 0}
