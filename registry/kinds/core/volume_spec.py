"""The spec of a PersistentVolume, which a VolumeAttachment can hold inline."""

import posixpath

from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, not_supported, required
from ...meta.objects import Object, dig
from ...meta.quantity import Quantity
from ...meta.rules import chosen, formatted_if_set, one_of, present, present_and_formatted
from ..podspec.claim_spec import ATTRIBUTES, VOLUME_MODES, validate_access_modes, validate_size
from ..podspec.defaults import default_volume_sources, round_amounts
from ..podspec.node_selector import validate_node_selector
from .volume_sources import SOURCES, validate_sources

POLICY = "persistentVolumeReclaimPolicy"
_INLINE = "in the context of inline volumes"


def default_volume_spec(spec: Object) -> None:
    round_amounts(spec.get("capacity"))
    default_volume_sources(spec)


def validate_volume_spec(spec: Object, path: Path, volume_name: str) -> Errors:
    yield from _validate_anywhere(spec, path, volume_name)
    yield from _validate_capacity(spec.get("capacity"), path / "capacity")
    yield from one_of(spec[POLICY], path / POLICY, ("Delete", "Recycle", "Retain"))
    if (terms := dig(spec, "nodeAffinity", "required")) is not None:
        yield from validate_node_selector(terms, path / "nodeAffinity" / "required")
    elif "nodeAffinity" in spec:
        yield required(path / "nodeAffinity" / "required", "must specify required node constraints")
    else:
        yield from _validate_not_local(spec, path)
    yield from formatted_if_set(spec.get("storageClassName"), path / "storageClassName", names.dns_subdomain)
    yield from one_of(spec["volumeMode"], path / "volumeMode", VOLUME_MODES)
    if ATTRIBUTES in spec:
        why = "an empty string is disallowed"
        yield from present_and_formatted(spec[ATTRIBUTES], path / ATTRIBUTES, names.dns_subdomain, why)
        yield from present("csi" in spec, path / "csi", f"has to be specified when using {ATTRIBUTES}")


def validate_inline_volume_spec(spec: Object, path: Path) -> Errors:
    unwanted = chosen(spec, ("claimRef", "nodeAffinity", "storageClassName")) + ["capacity"] * bool(
        spec.get("capacity")
    )
    yield from (forbidden(path / name, f"may not be specified {_INLINE}") for name in unwanted)
    yield from present("csi" in spec, path / "csi", f"has to be specified {_INLINE}")
    yield from _validate_anywhere(spec, path, "")
    yield from _validate_not_local(spec, path)
    if spec.get(POLICY, "Retain") != "Retain":
        yield forbidden(path / POLICY, f"may only be Retain {_INLINE}")
    if spec.get("volumeMode", "Filesystem") != "Filesystem":
        yield forbidden(path / "volumeMode", f"may not specify volumeMode other than Filesystem {_INLINE}")


def _validate_anywhere(spec: Object, path: Path, volume_name: str) -> Errors:
    yield from present(spec.get("accessModes"), path / "accessModes")
    yield from validate_access_modes(spec.get("accessModes", []), path / "accessModes")
    yield from validate_sources(spec, path, volume_name)
    if spec.get(POLICY) == "Recycle" and posixpath.normpath(dig(spec, "hostPath", "path") or "") in ("/", "//"):
        yield forbidden(path / POLICY, "may not be 'recycle' for a hostPath mount of '/'")


def _validate_not_local(spec: Object, path: Path) -> Errors:
    if chosen(spec, SOURCES)[:1] == ["local"]:
        yield required(path / "nodeAffinity", "Local volume requires node affinity")


def _validate_capacity(capacity: dict[str, str] | None, path: Path) -> Errors:
    yield from present(capacity, path)
    if list(capacity or ()) != ["storage"]:
        yield not_supported(path, capacity, ["storage"])
    for name, amount in (capacity or {}).items():
        yield from validate_size(amount, path[name])
        if Quantity.parse(amount).sign <= 0:
            yield invalid(path[name], amount, "must be greater than zero")
