"""`pods/resize`: changes the CPU and memory of a pod's containers in place."""

from ...helpers.containers import is_sidecar, is_windows
from ...helpers.declared_features import INIT_RESIZE, POD_RESIZE
from ...helpers.pod_resources import QOS_RESOURCES, qos_class
from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object, annotations_of, dig
from ...meta.quantity import Quantity
from ...rest.strategy import keep_metadata
from ...versions.features import Features
from ..podspec.annotations import MIRROR
from ..podspec.container_rules import restarts_to_resize
from .pod_rules import SPEC, PodWriteStrategy, equivalent

_LISTS = ("containers", "initContainers")
_RESIZABLE = ("resources", "resizePolicy")
_POD_LEVEL_IS_OFF = (
    "resize of pods with pod-level resources is forbidden when InPlacePodLevelResourcesVerticalScalingEnabled "
    "feature gate is disabled"
)


class ResizeStrategy(PodWriteStrategy):
    """As on the real server, a writer comes to own even the fields that are discarded here."""

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        assert old is not None
        lists = {field: (obj["spec"].get(field) or [], old["spec"].get(field, [])) for field in _LISTS}
        if all(len(sent) == len(stored) for sent, stored in lists.values()):  # or else validation refuses it
            resized = {field: _resized(sent, stored) for field, (sent, stored) in lists.items()}
            spec = old["spec"] | resized
            if self.features.on(POD_RESIZE):
                spec.pop("resources", None)
                spec |= {name: value for name, value in obj["spec"].items() if name == "resources"}
            obj |= {"spec": spec, "status": old["status"]}
            keep_metadata(obj, old)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        has_own_resources = obj["spec"].get("resources") or old["spec"].get("resources")
        is_refused_early = has_own_resources and not self.features.since("1.35")
        if why := "pods with pod-level resources cannot be resized" if is_refused_early else _obstacle(old):
            yield forbidden(Path(""), why)
            return
        yield from super().validate_update(obj, old)
        if qos_class(obj) != old["status"].get("qosClass"):
            yield invalid(
                SPEC, obj["status"].get("qosClass", ""), "Pod QOS Class may not change as a result of resizing"
            )
        running = [report for report in old["status"].get("containerStatuses", ()) if "running" in report["state"]]
        if running and "resources" not in running[0]:
            yield forbidden(SPEC, "Pod running on node without support for resize")
        if has_own_resources and not self.features.on(POD_RESIZE):
            yield forbidden(Path(""), _POD_LEVEL_IS_OFF)
            return
        if has_own_resources:
            yield from _validate_pod_level(obj["spec"], old["spec"], self.features)
        yield from list(_validate_same_containers(obj["spec"], old["spec"])) or _validate_amounts(
            obj["spec"], old["spec"], self.features
        )
        if not self.features.since("1.34"):
            yield from _validate_memory_limits_grow(obj["spec"], old["spec"])


def _resized(sent: list[Object], stored: list[Object]) -> list[Object]:
    if any(new["name"] != old["name"] for new, old in zip(sent, stored, strict=True)):
        return sent
    return [
        {name: value for name, value in old.items() if name not in _RESIZABLE}
        | {name: new[name] for name in _RESIZABLE if name in new}
        for new, old in zip(sent, stored, strict=True)
    ]


def _obstacle(old: Object) -> str:
    if MIRROR in annotations_of(old):
        return "static pods cannot be resized"
    return "windows pods cannot be resized" if is_windows(old["spec"]) else ""


def _validate_same_containers(spec: Object, old: Object) -> Errors:
    for field in _LISTS:
        if len(spec.get(field) or ()) != len(old.get(field, ())):
            yield forbidden(SPEC / field, f"{field} may not be added or removed on resize")
            continue
        for index, before in enumerate(old.get(field, ())):
            if spec[field][index]["name"] != before["name"]:
                yield forbidden((SPEC / field)[index] / "name", f"{field} may not be renamed or reordered on resize")


def _validate_pod_level(spec: Object, old: Object, features: Features) -> Errors:
    if "resources" not in spec:
        yield forbidden(SPEC / "resources", "pod-level resources cannot be removed")
        return
    after, before = ({"resources": each.get("resources", {})} for each in (spec, old))
    for side in _shrunken_sides(after, before):
        yield forbidden(SPEC / "resources" / side, f"pod-level resource {side} cannot be removed")
    if not _only_resized(after, before, features):
        yield forbidden(SPEC, "only cpu and memory resources are mutable at pod-level")


def _shrunken_sides(after: Object, before: Object) -> list[str]:
    old, new = before["resources"], after["resources"]
    return [side for side in ("requests", "limits") if old.get(side, {}).keys() - new.get(side, {}).keys()]


def _validate_amounts(spec: Object, old: Object, features: Features) -> Errors:
    pairs = {field: list(zip(spec[field], old.get(field, ()), strict=True)) for field in _LISTS}
    for field in reversed(_LISTS):
        for index, (after, before) in enumerate(pairs[field]):
            is_resizable = field == "containers" or is_sidecar(before) or features.on(INIT_RESIZE)
            for side in _shrunken_sides(after, before) if is_resizable else ():
                yield forbidden((SPEC / field)[index] / "resources" / side, f"resource {side} cannot be removed")
    for after, before in pairs["containers"]:
        if not _only_resized(after, before, features):
            yield forbidden(SPEC, "only cpu and memory resources are mutable")
    for index, (after, before) in enumerate(pairs["initContainers"]):
        yield from _validate_init(after, before, (SPEC / "initContainers")[index], features)


def _validate_init(after: Object, before: Object, path: Path, features: Features) -> Errors:
    if not is_sidecar(before) and not features.on(INIT_RESIZE):
        if not equivalent(after, before):
            yield forbidden(SPEC, "resources for non-sidecar init containers are immutable")
        return
    if not _only_resized(after, before, features):
        at, which = (path, "init or sidecar") if features.since("1.36") else (SPEC, "sidecar")
        yield forbidden(at, f"only cpu and memory resources for {which} containers are mutable")
    for _ in () if equivalent(after, before) else restarts_to_resize(after):
        yield forbidden(path, "non-sidecar init containers with a resize policy of RestartContainer cannot be resized")


def _validate_memory_limits_grow(spec: Object, old: Object) -> Errors:
    for field in () if any(_validate_same_containers(spec, old)) else reversed(_LISTS):
        for index, (after, before) in enumerate(zip(spec[field], old.get(field, ()), strict=True)):
            restarts = {"resourceName": "memory", "restartPolicy": "RestartContainer"} in after.get("resizePolicy", ())
            limit, earlier = (dig(side, "resources", "limits", "memory") for side in (after, before))
            if restarts or limit is None or not (field == "containers" or is_sidecar(before)):
                continue
            if earlier is None or Quantity.parse(limit) < Quantity.parse(earlier):
                why = f"cannot be {'decreased' if earlier else 'added'} unless resizePolicy is RestartContainer"
                yield forbidden(((SPEC / field)[index] / "resources" / "limits")["memory"], f"memory limits {why}")


def _only_resized(after: Object, before: Object, features: Features) -> bool:
    """As on the real server, a container with claims never passes, and before 1.35 an empty side may gain anything."""
    sides = {"requests": {}, "limits": {}} | before["resources"] if features.since("1.35") else before["resources"]
    restored = {
        side: {name: amount for name, amount in after["resources"].get(side, {}).items() if name not in QOS_RESOURCES}
        | {name: amount for name, amount in amounts.items() if name in QOS_RESOURCES}
        for side, amounts in sides.items()
        if side != "claims"
    }
    restored = {side: amounts for side, amounts in restored.items() if amounts}
    return equivalent(after | {"resources": restored}, before)
