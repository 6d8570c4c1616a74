"""The Targets column: each metric's current value beside its target."""

from itertools import zip_longest

from ...meta.objects import Object, dig
from .metrics import SOURCES

_SHOWN = 2


def targets_cell(metrics: list[Object], statuses: list[Object]) -> str:
    pairs = zip_longest(metrics[:_SHOWN], statuses[: min(len(metrics), _SHOWN)])
    more = f" + {len(metrics) - _SHOWN} more..." if len(metrics) > _SHOWN else ""
    return ", ".join(_progress(metric, status) for metric, status in pairs) + more


def _progress(metric: Object, status: Object | None) -> str:
    source = SOURCES[metric["type"]]
    target, current = metric[source]["target"], dig(status, source, "current")
    if metric["type"] in ("Resource", "ContainerResource"):
        if "averageValue" in target:
            return f"{metric[source]['name']}: {_amount(current, 'averageValue')}/{target['averageValue']}"
        utilization = dig(current, "averageUtilization")
        used = "<unknown>" if utilization is None else f"{utilization}%"
        return f"{metric[source]['name']}: {used}/{target['averageUtilization']}%"
    if metric["type"] == "Pods":
        return f"{_amount(current, 'averageValue')}/{target['averageValue']}"
    if "averageValue" in target:
        return f"{dig(current, 'averageValue') or '<unknown>'}/{target['averageValue']} (avg)"
    return f"{_amount(current, 'value')}/{target['value']}"


def _amount(current: Object | None, name: str) -> str:
    return "<unknown>" if current is None else current.get(name, "<nil>")
