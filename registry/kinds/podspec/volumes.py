"""The volumes of a pod: each has a name and one source."""

from ...gocompat.text import quote
from ...meta import names
from ...meta.field import Errors, FieldError, Path, duplicate, forbidden, invalid
from ...meta.objects import Object, dig
from ...meta.quantity import Quantity
from ...meta.rules import present_and_formatted, present_and_one_of, remembered
from .claim_template import validate_ephemeral_source
from .fields import Rule, require, with_fields
from .file_paths import descending
from .file_sources import FILE_SOURCES
from .storage_sources import ISCSI_NAME_TOO_LONG, STORAGE_SOURCES, iscsi_name_too_long

# Of several sources, the first in this order counts.
_ORDER = (
    *("emptyDir", "hostPath", "gitRepo", "gcePersistentDisk", "awsElasticBlockStore", "secret", "nfs", "iscsi"),
    *("glusterfs", "flocker", "persistentVolumeClaim", "rbd", "cinder", "cephfs", "quobyte", "downwardAPI", "fc"),
    *("flexVolume", "configMap", "azureFile", "vsphereVolume", "photonPersistentDisk", "portworxVolume", "azureDisk"),
    *("storageos", "projected", "scaleIO", "csi", "ephemeral", "image"),
)
# How the real server spells a source in the path of a fault: of the first source, and of a further one.
_AS_FIRST = {"gcePersistentDisk": "persistentDisk"}
_AS_FURTHER = {"cephfs": "cephFS", "downwardAPI": "downwarAPI"}


def validate_volumes(volumes: list[Object], path: Path, pod_name: str) -> tuple[list[FieldError], dict[str, Object]]:
    """The faults, and by name the volumes that have none, since only those can be mounted."""
    errors: list[FieldError] = []
    valid: dict[str, Object] = {}
    made_claims = pod_name and {f"{pod_name}-{volume['name']}" for volume in volumes if "ephemeral" in volume}
    for index, volume in enumerate(volumes):
        name, at = volume["name"], path[index]
        faults = [*_validate_sources(volume, at, pod_name), *present_and_formatted(name, at / "name", names.dns_label)]
        if name in valid:
            faults.append(duplicate(at / "name", name))
        elif not faults:
            valid[name] = volume
        errors += faults
        if made_claims and (claim := dig(volume, "persistentVolumeClaim", "claimName")) in made_claims:
            why = "must not reference a PVC that gets created for an ephemeral volume"
            errors.append(invalid(at / "persistentVolumeClaim" / "claimName", claim, why))
    return errors, valid


def _validate_sources(volume: Object, path: Path, pod_name: str) -> Errors:
    name, kinds = volume["name"], sorted(volume.keys() & _RULES, key=_ORDER.index)
    for kind in kinds:
        if kind == kinds[0]:
            yield from _RULES[kind](volume[kind], path / _AS_FIRST.get(kind, kind))
        else:
            yield forbidden(path / _AS_FURTHER.get(kind, kind), "may not specify more than 1 volume type")
        if kind == "iscsi" and iscsi_name_too_long(name, volume[kind]):
            yield invalid(path / "name", name, ISCSI_NAME_TOO_LONG)
    if kinds == ["image"] and pod_name:  # a template may leave it to whatever makes the pod
        yield from require(volume["image"], path / "image", "reference")
    if kinds == ["ephemeral"] and pod_name and name:
        for fault in names.dns_subdomain(claim := f"{pod_name}-{name}"):
            yield invalid(path / "name", name, f"PVC name {quote(claim)}: {fault}")


def _validate_empty_dir(source: Object, path: Path) -> Errors:
    if Quantity.parse(source.get("sizeLimit", "0")).sign < 0:
        yield forbidden(path / "sizeLimit", "SizeLimit field must be a valid resource quantity")


def _validate_git_repo(source: Object, path: Path) -> list[FieldError]:
    return require(source, path, "repository") + descending(source.get("directory", ""), path / "directory")


def _validate_image(source: Object, path: Path) -> list[FieldError]:
    return present_and_one_of(source.get("pullPolicy"), path / "pullPolicy", ("Always", "IfNotPresent", "Never"))


_RULES: dict[str, Rule] = {
    **STORAGE_SOURCES,
    **FILE_SOURCES,
    "projected": remembered(FILE_SOURCES["projected"]),  # nearly every pod has the same one, for its token
    "emptyDir": _validate_empty_dir,
    "ephemeral": validate_ephemeral_source,
    "gitRepo": _validate_git_repo,
    "image": _validate_image,
    "persistentVolumeClaim": with_fields("claimName"),
}
