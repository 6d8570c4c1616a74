"""References to other objects: the one that is scaled, and those that a metric describes."""

from ...meta import names
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object, split_api_version
from ...meta.rules import present_and_formatted


def validate_reference(reference: Object, path: Path) -> Errors:
    for name in ("kind", "name"):
        yield from present_and_formatted(reference[name], path / name, names.path_segment)
    if (api_version := reference.get("apiVersion", "")).count("/") > 1:
        yield invalid(path / "apiVersion", api_version, f"unexpected GroupVersion string: {api_version}")


def validate_scale_target(reference: Object, path: Path) -> Errors:
    yield from validate_reference(reference, path)
    # ReplicationController is the only kind in the core group that can be scaled.
    api_version = reference.get("apiVersion", "")
    if not split_api_version(api_version)[0] and reference["kind"] != "ReplicationController":
        yield invalid(path / "apiVersion", api_version, "apiVersion must specify API group")
