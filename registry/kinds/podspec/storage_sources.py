"""The volume sources that name outside storage. PersistentVolumes share most of these rules."""

import re

from ...gocompat.text import byte_length
from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid, not_supported, required
from ...meta.objects import Object
from ...meta.rules import at_most_bytes, formatted_if_set, in_range, one_of, present, present_and_formatted
from .fields import Rule, require, with_fields
from .file_paths import no_backsteps

ISCSI_NAME_TOO_LONG = (
    "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters "
    "if iscsi.initiatorName is specified."
)
_HOST_PATH_TYPES = ("", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket")
_ISCSI_FORMS = {
    "iqn": r"iqn\.\d{4}-\d{2}\.[-.[:alnum:]]+:[^,;*&$|\s]+$",
    "eui": "^eui.[[:alnum:]]{16}$",
    "naa": "^naa.[[:alnum:]]{32}$",
}
_HOST_AND_PORT = re.compile(r"(\[[^][]*\]|[^][:]*):[^][:]*")
_MANAGED_DISK = "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}"
_BLOB_DISK = "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd"


def validate_csi_driver_name(name: str, path: Path) -> Errors:
    if not name:
        yield required(path)
    yield from at_most_bytes(name, path, 63)
    for fault in names.dns_subdomain(name.lower()):
        yield invalid(path, name, fault if name else names.Revised(fault, None))


def _validate_host_path(source: Object, path: Path) -> list[FieldError]:
    if not source["path"]:
        return [required(path / "path")]
    return no_backsteps(source["path"], path / "path") + one_of(source.get("type"), path / "type", _HOST_PATH_TYPES)


def _partitioned(identifier: str) -> Rule:
    return lambda disk, path: (
        require(disk, path, identifier) + in_range(disk.get("partition"), path / "partition", 1, 255)
    )


def _validate_nfs(source: Object, path: Path) -> Errors:
    yield from require(source, path, "server", "path")
    if not source["path"].startswith("/"):
        yield invalid(path / "path", source["path"], "must be an absolute path")


def iscsi_name_too_long(volume_name: str, source: Object) -> bool:
    return "initiatorName" in source and byte_length(f"{volume_name}:{source['targetPortal']}") > 64


def _validate_iscsi(source: Object, path: Path) -> Errors:
    yield from require(source, path, "targetPortal")
    yield from require(source, path, "iqn") or validate_iscsi_name(source["iqn"], path / "iqn")
    yield from validate_iscsi_login(source, path)
    if "initiatorName" in source:
        yield from validate_iscsi_name(source["initiatorName"], path / "initiatorname")


def validate_iscsi_login(source: Object, path: Path) -> Errors:
    yield from in_range(source["lun"], path / "lun", 0, 255)
    if (source.get("chapAuthDiscovery") or source.get("chapAuthSession")) and "secretRef" not in source:
        yield required(path / "secretRef")


def validate_iscsi_name(name: str, path: Path, hint: str = " starting with iqn, eui, or naa") -> Errors:
    import re2  # the form of an iqn is not anchored, and `re` would take quadratic time

    if name[:3] not in _ISCSI_FORMS:
        yield invalid(path, name, f"must be valid format{hint}")
    elif not re2.search(_ISCSI_FORMS[name[:3]], name):
        yield invalid(path, name, "must be valid format")


def _validate_flocker(source: Object, path: Path) -> Errors:
    if not source:
        yield required(path, "one of datasetName and datasetUUID is required")
    elif len(source) > 1:
        yield invalid(path, "resource", "datasetName and datasetUUID can not be specified simultaneously")
    if "/" in source.get("datasetName", ""):
        yield invalid(path / "datasetName", source["datasetName"], "must not contain '/'")


def _validate_secret_ref(source: Object, path: Path) -> list[FieldError]:
    return require(source["secretRef"], path / "secretRef", "name") if "secretRef" in source else []


def _validate_cinder(source: Object, path: Path) -> list[FieldError]:
    return require(source, path, "volumeID") + _validate_secret_ref(source, path)


def _validate_quobyte(source: Object, path: Path) -> Errors:
    registry, why = source["registry"], "must be a host:port pair or multiple pairs separated by commas"
    if not registry:
        yield required(path / "registry", why)
    elif byte_length(source.get("tenant", "")) > 64:
        yield required(path / "tenant", "must be a UUID and may not exceed a length of 64 characters")
    else:
        broken = (pair for pair in registry.split(",") if not _HOST_AND_PORT.fullmatch(pair))
        yield from (invalid(path / "registry", registry, why) for _ in broken)
    yield from require(source, path, "volume")


def _validate_fibre_channel(source: Object, path: Path) -> Errors:
    if not (targets := source.get("targetWWNs")):
        yield from present(
            source.get("wwids"), path / "targetWWNs", "must specify either targetWWNs or wwids, but not both"
        )
        return
    if source.get("wwids"):
        yield invalid(path / "targetWWNs", targets, "targetWWNs and wwids can not be specified simultaneously")
    if "lun" not in source:
        yield required(path / "lun", "lun is required if targetWWNs is specified")
    yield from in_range(source.get("lun"), path / "lun", 0, 255)


def _validate_flex(source: Object, path: Path) -> Errors:
    yield from require(source, path, "driver")
    for key in source.get("options", ()):
        if f".{key.partition('/')[0].lower()}".endswith((".kubernetes.io", ".k8s.io")):
            yield invalid((path / "options")[key], key, "kubernetes.io and k8s.io namespaces are reserved")


def _validate_azure_disk(disk: Object, path: Path) -> Errors:
    yield from require(disk, path, "diskName", "diskURI")
    yield from one_of(disk["cachingMode"], path / "cachingMode", ("None", "ReadOnly", "ReadWrite"))
    yield from one_of(disk["kind"], path / "kind", ("Dedicated", "Managed", "Shared"))
    start, form = ("/subscriptions/", _MANAGED_DISK) if disk["kind"] == "Managed" else ("https://", _BLOB_DISK)
    if not disk["diskURI"].startswith(start):
        yield not_supported(path / "diskURI", disk["diskURI"], [form])


def _validate_storage_os(source: Object, path: Path) -> Errors:
    yield from present_and_formatted(source.get("volumeName"), path / "volumeName", names.dns_label)
    yield from formatted_if_set(source.get("volumeNamespace"), path / "volumeNamespace", names.dns_label)
    yield from _validate_secret_ref(source, path)


def _validate_csi(source: Object, path: Path) -> Errors:
    yield from validate_csi_driver_name(source["driver"], path / "driver")
    if (secret := source.get("nodePublishSecretRef")) is not None:
        yield from require(secret, path / "nodePublishSecretRef", "name")
        yield from formatted_if_set(secret.get("name"), path / "name", names.dns_subdomain)


STORAGE_SOURCES: dict[str, Rule] = {
    "awsElasticBlockStore": _partitioned("volumeID"),
    "azureDisk": _validate_azure_disk,
    "azureFile": with_fields("secretName", "shareName"),
    "cephfs": with_fields("monitors"),
    "cinder": _validate_cinder,
    "csi": _validate_csi,
    "fc": _validate_fibre_channel,
    "flexVolume": _validate_flex,
    "flocker": _validate_flocker,
    "gcePersistentDisk": _partitioned("pdName"),
    "glusterfs": with_fields("endpoints", "path"),
    "hostPath": _validate_host_path,
    "iscsi": _validate_iscsi,
    "nfs": _validate_nfs,
    "photonPersistentDisk": with_fields("pdID"),
    "portworxVolume": with_fields("volumeID"),
    "quobyte": _validate_quobyte,
    "rbd": with_fields("monitors", "image"),
    "scaleIO": with_fields("gateway", "system", "volumeName"),
    "storageos": _validate_storage_os,
    "vsphereVolume": with_fields("volumePath"),
}
