"""The kinds that make pods, and what a pod refers to."""

from collections.abc import Iterator
from typing import NamedTuple

from ...controllers.kubelet.needs import ROOT_CA
from ...controllers.kubelet.sources import name_in, projections_of, reference_in
from ...registry.meta.objects import Object

CLAIM = "PersistentVolumeClaim"
_IN_SPEC = "spec.template."
_PATHS = {
    ("v1", "Pod"): "",
    ("v1", "ReplicationController"): _IN_SPEC,
    **{("apps/v1", kind): _IN_SPEC for kind in ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet")},
    ("batch/v1", "Job"): _IN_SPEC,
    ("batch/v1", "CronJob"): f"spec.jobTemplate.{_IN_SPEC}",
}


def template_path(obj: Object) -> str | None:
    """What stands before the `spec` of its pods in a path. None if it makes no pods."""
    return _PATHS.get((obj["apiVersion"], obj["kind"]))


class Need(NamedTuple):
    """An object that a pod cannot start without."""

    kind: str
    name: str
    keys: tuple[str, ...]
    field: str


def needs_of(spec: Object) -> Iterator[Need]:
    """All of them, where a kubelet stops at the first that is missing."""
    for volume in spec.get("volumes", ()):
        field = f'spec.volumes[name="{volume["name"]}"]'
        if claim := volume.get("persistentVolumeClaim"):
            yield Need(CLAIM, claim["claimName"], (), field)
        for projection in projections_of(volume):
            yield from _need(reference_in(projection), field)
    for group in ("initContainers", "containers"):
        for container in spec.get(group, ()):
            field = f'spec.{group}[name="{container["name"]}"]'
            for index, entry in enumerate(container.get("envFrom", ())):
                yield from _need(reference_in(entry, "Ref"), f"{field}.envFrom[{index}]")
            for variable in container.get("env", ()):
                source = reference_in(variable.get("valueFrom", {}), "KeyRef")
                yield from _need(source, f'{field}.env[name="{variable["name"]}"]')


def _need(source: tuple[str, Object] | None, field: str) -> Iterator[Need]:
    if source and not source[1].get("optional") and name_in(source[1]) != ROOT_CA:
        kind, reference = source
        keys = [reference["key"]] if "key" in reference else [item["key"] for item in reference.get("items", ())]
        yield Need(kind, name_in(reference), tuple(keys), field)
