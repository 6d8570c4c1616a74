"""How a container uses the pod's volumes: as mounts, and as block devices."""

from collections.abc import Mapping
from operator import itemgetter

from ...meta.field import Errors, Path, forbidden, invalid, not_found, required
from ...meta.objects import Object, dig
from ...meta.rules import one_of
from .fields import require
from .file_paths import descending

_PLAIN = {"name", "mountPath", "readOnly"}


def validate_mounts(container: Object, path: Path, volumes: Mapping[str, Object]) -> Errors:
    devices = dict(map(itemgetter("name", "devicePath"), container.get("volumeDevices", ())))
    device_paths, seen = set(devices.values()), set()
    for index, mount in enumerate(container["volumeMounts"]):
        name, place, at = mount["name"], mount["mountPath"], path[index]
        if name not in volumes:
            yield from require(mount, at, "name")
            yield not_found(at / "name", name)
        if not place:
            yield required(at / "mountPath")
        if place in seen:
            yield invalid(at / "mountPath", place, "must be unique")
        seen.add(place)
        if name in devices:
            yield invalid(at / "name", name, "must not already exist in volumeDevices")
        if place in device_paths:
            yield invalid(at / "mountPath", place, "must not already exist as a path in volumeDevices")
        if not mount.keys() <= _PLAIN:
            yield from _validate_sub_path(mount, path, index)
            yield from _validate_modes(mount, path, container)


# The real server leaves the mount's index out of most of the following paths.


def _validate_sub_path(mount: Object, path: Path, index: int) -> Errors:
    if "subPath" in mount:
        yield from descending(mount["subPath"], path / "subPath")
    if expression := mount.get("subPathExpr"):
        if "subPath" in mount:
            yield invalid(path[index] / "subPathExpr", expression, "subPathExpr and subPath are mutually exclusive")
        yield from descending(expression, path / "subPathExpr")


def _validate_modes(mount: Object, path: Path, container: Object) -> Errors:
    propagation = mount.get("mountPropagation", "None")
    if propagation != "None":
        at = path / "mountPropagation"
        yield from one_of(propagation, at, ("Bidirectional", "HostToContainer", "None"))
        if propagation == "Bidirectional" and not dig(container, "securityContext", "privileged"):
            yield forbidden(at, "Bidirectional mount propagation is available only to privileged containers")
    if (recursive := mount.get("recursiveReadOnly")) is not None:
        at = path / "recursiveReadOnly"
        yield from one_of(recursive, at, ("Disabled", "Enabled", "IfPossible"))
        if recursive in ("Enabled", "IfPossible"):
            if not mount.get("readOnly"):
                yield forbidden(at, "may only be specified when readOnly is true")
            if propagation != "None":
                yield forbidden(at, "may only be specified when mountPropagation is None or not specified")


def validate_devices(container: Object, path: Path, volumes: Mapping[str, Object]) -> Errors:
    mounts = {mount["name"]: mount["mountPath"] for mount in container.get("volumeMounts", ())}
    mount_paths, seen_names, seen_paths = set(mounts.values()), set(), set()
    for index, device in enumerate(container["volumeDevices"]):
        name, place, at = device["name"], device["devicePath"], path[index]
        if not name:
            yield required(at / "name")
        elif name in seen_names:
            yield invalid(at / "name", name, "must be unique")
        seen_names.add(name)
        if name not in volumes:
            yield not_found(at / "name", name)
        elif volumes[name].keys().isdisjoint(("persistentVolumeClaim", "ephemeral")):
            why = "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode"
            yield invalid(at / "name", name, why)
        yield from require(device, at, "devicePath")
        if ".." in place.split("/"):
            yield invalid(at / "devicePath", place, "can not contain backsteps ('..')")
        elif place in seen_paths:
            yield invalid(at / "devicePath", place, "must be unique")
        seen_paths.add(place)
        if name in mounts:
            yield invalid(at / "name", name, "must not already exist in volumeMounts")
        if place in mount_paths:
            yield invalid(at / "devicePath", place, "must not already exist as a path in volumeMounts")
