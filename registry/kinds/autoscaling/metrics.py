"""Validation of the metrics that an autoscaler follows. Each has one source, which its type names."""

from collections.abc import Callable

from ...helpers.resource_names import validate_container_resource_name
from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, not_supported, required
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import chosen, each, one_of, present, present_and_formatted
from .reference import validate_reference

# Each type, and the field that holds its source.
SOURCES = {
    "Object": "object",
    "External": "external",
    "Pods": "pods",
    "Resource": "resource",
    "ContainerResource": "containerResource",
}


def validate_metrics(metrics: list[Object], path: Path, *, scales_to_zero: bool) -> Errors:
    yield from each(metrics, path, _validate_metric)
    if scales_to_zero and not any(metric["type"] in ("Object", "External") for metric in metrics):
        yield forbidden(path, "must specify at least one Object or External metric to support scaling to zero replicas")


def _validate_metric(metric: Object, path: Path) -> Errors:
    expected, given = SOURCES.get(metric["type"]), chosen(metric, list(SOURCES.values()))
    yield from present(metric["type"], path / "type", "must specify a metric source type")
    yield from one_of(metric["type"], path / "type", sorted(SOURCES))
    for source in given[:1]:
        yield from _SOURCE_RULES[source](metric[source], path / source)
    if expected is None:
        yield not_supported(path / "type", metric["type"], sorted(SOURCES))  # the real server says so twice
    elif expected not in given:
        yield required(path / expected, "must populate information for the given metric source")
    for source in given:
        if len(given) > 1 and source != expected:
            yield forbidden(path / source, "must populate the given metric source only")


def _validate_object(source: Object, path: Path) -> Errors:
    yield from validate_reference(source["describedObject"], path / "describedObject")
    yield from _validate_named_metric(source, path)
    if not chosen(source["target"], ("value", "averageValue")):
        yield required(path / "target" / "averageValue", "must set either a target value or averageValue")


def _validate_external(source: Object, path: Path) -> Errors:
    yield from _validate_named_metric(source, path)
    choices = "a target value for metric", "a per-pod target"
    yield from _validate_either(source["target"], path / "target", ("averageValue", "value"), *choices)


def _validate_pods(source: Object, path: Path) -> Errors:
    yield from _validate_named_metric(source, path)
    if "averageValue" not in source["target"]:
        yield required(path / "target" / "averageValue", "must specify a positive target averageValue")


def _validate_resource(source: Object, path: Path) -> Errors:
    yield from present(source["name"], path / "name", "must specify a resource name")
    yield from _validate_target(source["target"], path / "target")
    choices = "a target raw value", "a target utilization"
    yield from _validate_either(source["target"], path / "target", ("averageUtilization", "averageValue"), *choices)


def _validate_container_resource(source: Object, path: Path) -> Errors:
    if source["name"]:
        yield from validate_container_resource_name(source["name"], path / "name")
    yield from present_and_formatted(
        source["container"], path / "container", names.dns_label, "must specify a container"
    )
    yield from _validate_resource(source, path)


_SOURCE_RULES: dict[str, Callable[[Object, Path], Errors]] = {
    "object": _validate_object,
    "external": _validate_external,
    "pods": _validate_pods,
    "resource": _validate_resource,
    "containerResource": _validate_container_resource,
}


def _validate_named_metric(source: Object, path: Path) -> Errors:
    name = source["metric"]["name"]
    yield from present_and_formatted(name, path / "metric" / "name", names.path_segment, "must specify a metric name")
    yield from _validate_target(source["target"], path / "target")


def _validate_target(target: Object, path: Path) -> Errors:
    yield from present(target["type"], path / "type", "must specify a metric target type")
    if target["type"] not in ("Utilization", "Value", "AverageValue"):
        yield invalid(path / "type", target["type"], "must be either Utilization, Value, or AverageValue")
    for name in chosen(target, ("value", "averageValue")):
        if Quantity.parse(target[name]).sign < 1:
            yield invalid(path / name, target[name], "must be positive")
    if (utilization := target.get("averageUtilization", 1)) < 1:
        yield invalid(path / "averageUtilization", utilization, "must be greater than 0")


def _validate_either(target: Object, path: Path, fields: tuple[str, str], one: str, other: str) -> Errors:
    """The first field is blamed if neither is set, and the second if both are."""
    given = chosen(target, fields)
    if not given:
        yield required(path / fields[0], f"must set either {one} or {other}")
    elif len(given) > 1:
        yield forbidden(path / fields[1], f"may not set both {one} and {other}")
