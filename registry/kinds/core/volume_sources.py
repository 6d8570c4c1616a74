"""The sources of a PersistentVolume. They are a pod's, but with Secrets in a namespace of their own."""

from ...meta import names
from ...meta.field import Errors, FieldError, Path, forbidden, invalid, required
from ...meta.objects import Object
from ...meta.rules import chosen, formatted, present_and_formatted
from ...schema.go_structs import go_struct
from ..podspec import storage_sources
from ..podspec.fields import Rule, require
from ..podspec.file_paths import no_backsteps
from ..podspec.storage_sources import STORAGE_SOURCES

# Of several sources, the first in this order counts.
SOURCES = (
    *("hostPath", "gcePersistentDisk", "awsElasticBlockStore", "glusterfs", "flocker", "nfs", "rbd", "quobyte"),
    *("cephfs", "iscsi", "cinder", "fc", "flexVolume", "azureFile", "vsphereVolume", "photonPersistentDisk"),
    *("portworxVolume", "azureDisk", "scaleIO", "local", "storageos", "csi"),
)
_GO_ORDER = (
    *("GCEPersistentDisk", "AWSElasticBlockStore", "HostPath", "Glusterfs", "NFS", "RBD", "Quobyte", "ISCSI"),
    *("FlexVolume", "Cinder", "CephFS", "FC", "Flocker", "AzureFile", "VsphereVolume", "AzureDisk"),
    *("PhotonPersistentDisk", "PortworxVolume", "ScaleIO", "Local", "StorageOS", "CSI"),
)
# The real server does not check the fifth, nodeStageSecretRef.
_CSI_SECRETS = (
    "controllerPublishSecretRef",
    "controllerExpandSecretRef",
    "nodePublishSecretRef",
    "nodeExpandSecretRef",
)


def validate_sources(spec: Object, path: Path, volume_name: str) -> Errors:
    found = chosen(spec, SOURCES)
    if not found:
        yield required(path, "must specify a volume type")
        return
    for kind in found:
        if kind == found[0] or kind == "flexVolume":  # which the real server lets stand beside an earlier one
            yield from _RULES[kind](spec[kind], path / ("persistentDisk" if kind == "gcePersistentDisk" else kind))
        else:
            yield forbidden(path / ("cephFS" if kind == "cephfs" else kind), "may not specify more than 1 volume type")
    if found[0] == "iscsi" and storage_sources.iscsi_name_too_long(volume_name, spec["iscsi"]):
        portal = spec["iscsi"]["targetPortal"]
        yield invalid(path / "iscsi" / "targetportal", portal, storage_sources.ISCSI_NAME_TOO_LONG)


def as_go(source: Object) -> Object:
    """Go keeps the sources in a struct of their own."""
    spec = go_struct("core.v1.PersistentVolumeSpec", source)
    return {name: spec[name] for name in _GO_ORDER}


def _validate_glusterfs(source: Object, path: Path) -> Errors:
    yield from STORAGE_SOURCES["glusterfs"](source, path)
    namespace, where = source.get("endpointsNamespace"), path / "endpointsNamespace"
    if namespace:
        yield from formatted(namespace, where, names.dns_label)
    elif namespace == "":
        yield invalid(where, "", "if the endpointnamespace is set, it must be a valid namespace name")


def _validate_iscsi(source: Object, path: Path) -> Errors:
    yield from require(source, path, "targetPortal")
    yield from require(source, path, "iqn") or storage_sources.validate_iscsi_name(source["iqn"], path / "iqn", "")
    yield from storage_sources.validate_iscsi_login(source, path)
    if "secretRef" in source:
        yield from require(source["secretRef"], path / "secretRef", "name")
    if "initiatorName" in source:
        yield from storage_sources.validate_iscsi_name(source["initiatorName"], path / "initiatorname", "")


def _with_secret_namespace(kind: str) -> Rule:
    def validate(source: Object, path: Path) -> Errors:
        yield from STORAGE_SOURCES[kind](source, path)
        if "secretRef" in source:
            yield from require(source["secretRef"], path / "secretRef", "namespace")

    return validate


def _validate_azure_file(source: Object, path: Path) -> Errors:
    yield from STORAGE_SOURCES["azureFile"](source, path)
    if source.get("secretNamespace") == "":
        yield required(path / "secretNamespace")


def _validate_local(source: Object, path: Path) -> list[FieldError]:
    return require(source, path, "path") + no_backsteps(source["path"], path / "path")


def _validate_csi(source: Object, path: Path) -> Errors:
    yield from storage_sources.validate_csi_driver_name(source["driver"], path / "driver")
    yield from require(source, path, "volumeHandle")
    for field in chosen(source, _CSI_SECRETS):
        for name, form in (("name", names.dns_subdomain), ("namespace", names.dns_label)):
            yield from present_and_formatted(source[field].get(name), path / field / name, form)


_RULES: dict[str, Rule] = STORAGE_SOURCES | {
    "azureFile": _validate_azure_file,
    "cinder": _with_secret_namespace("cinder"),
    "csi": _validate_csi,
    "glusterfs": _validate_glusterfs,
    "iscsi": _validate_iscsi,
    "local": _validate_local,
    "storageos": _with_secret_namespace("storageos"),
}
