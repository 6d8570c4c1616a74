"""A disk that a pod names itself, as the PersistentVolume that its CSI driver is shown. No such object is stored."""

from collections.abc import Iterable, Iterator

from ...registry.meta.objects import Object
from .migration import PLUGINS, translated

_SHARED_IF_READ_ONLY = ("gcePersistentDisk", "portworxVolume")
_NEVER_READ_ONLY = ("portworxVolume", "vsphereVolume")  # in the driver's eyes


def inline_volumes(volumes: Iterable[Object]) -> Iterator[Object]:
    for volume in volumes:
        for kind in volume.keys() & PLUGINS.keys():
            # Of Azure's disks, the driver took over only the managed ones.
            if PLUGINS[kind].disk_field and volume[kind].get("kind", "Managed") == "Managed":
                yield _volume_for(kind, volume[kind])


def is_inline(volume: Object) -> bool:
    return "uid" not in volume["metadata"]


def _volume_for(kind: str, source: Object) -> Object:
    disk, is_read_only = source[PLUGINS[kind].disk_field], source.get("readOnly", False)
    driver, handle = translated(kind, disk)
    csi = {
        "driver": driver,
        "volumeHandle": handle,
        "readOnly": is_read_only and kind not in _NEVER_READ_ONLY,
        "fsType": source.get("fsType", ""),
        "volumeAttributes": _attributes(kind, source),
    }
    mode = "ReadOnlyMany" if is_read_only and kind in _SHARED_IF_READ_ONLY else "ReadWriteOnce"
    spec: Object = {"csi": csi, "accessModes": [mode]}
    if kind == "gcePersistentDisk":
        return {"metadata": {"name": f"{driver}-{disk}"}, "spec": spec | {"volumeMode": "Filesystem"}}
    return {"metadata": {"name": disk if kind == "azureDisk" else f"{driver}-{handle}"}, "spec": spec}


def _attributes(kind: str, source: Object) -> dict[str, str]:
    match kind:
        case "awsElasticBlockStore":
            return {"partition": str(source.get("partition", 0))}
        case "gcePersistentDisk":
            return {"partition": str(source.get("partition", ""))}
        case "azureDisk":
            return {"kind": "managed", "cachingmode": source["cachingMode"], "fstype": source["fsType"]}
        case "vsphereVolume" if "storagePolicyName" in source:
            return {"storagepolicyname": source["storagePolicyName"]}
    return {}
