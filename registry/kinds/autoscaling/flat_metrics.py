"""Metrics as v2beta1 and v1's annotations spell them: one flat struct for each source, where v2 nests."""

from ...meta.objects import Object, dig

# For each source: the flat name of a field, and its place in v2.
Places = dict[str, dict[str, str]]

_RESOURCE_TARGET = {
    "name": "name",
    "targetAverageUtilization": "target.averageUtilization",
    "targetAverageValue": "target.averageValue",
}
_RESOURCE_CURRENT = {
    "name": "name",
    "currentAverageUtilization": "current.averageUtilization",
    "currentAverageValue": "current.averageValue",
}
_PODS = {"metricName": "metric.name", "selector": "metric.selector"}
_OBJECT = _PODS | {"target": "describedObject"}
_EXTERNAL = {"metricName": "metric.name", "metricSelector": "metric.selector"}

TARGETS: Places = {
    "object": _OBJECT | {"targetValue": "target.value", "averageValue": "target.averageValue"},
    "pods": _PODS | {"targetAverageValue": "target.averageValue"},
    "resource": _RESOURCE_TARGET,
    "containerResource": _RESOURCE_TARGET | {"container": "container"},
    "external": _EXTERNAL | {"targetValue": "target.value", "targetAverageValue": "target.averageValue"},
}
CURRENT: Places = {
    "object": _OBJECT | {"currentValue": "current.value", "averageValue": "current.averageValue"},
    "pods": _PODS | {"currentAverageValue": "current.averageValue"},
    "resource": _RESOURCE_CURRENT,
    "containerResource": _RESOURCE_CURRENT | {"container": "container"},
    "external": _EXTERNAL | {"currentValue": "current.value", "currentAverageValue": "current.averageValue"},
}


def flattened(metrics: list[Object] | None, places: Places) -> list[Object]:
    return [
        metric | {source: _flat(metric[source], places[source]) for source in places if source in metric}
        for metric in metrics or ()
    ]


def nested(metrics: list[Object] | None, places: Places) -> list[Object]:
    return [
        metric | {source: _nest(source, metric[source], places[source]) for source in places if source in metric}
        for metric in metrics or ()
    ]


def _flat(fields: Object, places: dict[str, str]) -> Object:
    return {name: dig(fields, *place.split(".")) for name, place in places.items()}


def _nest(source: str, fields: Object, places: dict[str, str]) -> Object:
    result: Object = {}
    for name, place in places.items():
        parent, _, last = place.rpartition(".")
        holder = result.setdefault(parent, {}) if parent else result
        if name in fields:
            holder[last] = fields[name]
    if "target" in result:
        result["target"]["type"] = _target_type(source, result["target"])
    return result


def _target_type(source: str, target: Object) -> str:
    """The flat form has no type, so it follows from the fields that are set."""
    if source == "object":
        return "AverageValue" if "averageValue" in target else "Value"
    if "averageUtilization" in target:
        return "Utilization"
    return "Value" if "value" in target else "AverageValue"
