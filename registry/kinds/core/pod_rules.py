"""What the endpoints that write a Pod's spec have in common."""

from typing import Any

from ...meta.field import Errors, Path, forbidden
from ...meta.objects import Object, annotations_of, dig, same
from ...meta.quantity import Quantity
from ...meta.rules import each
from ...rest.strategy import Strategy
from ..podspec.annotations import validate_fixed_annotations, validate_pod_annotations
from ..podspec.container_rules import validate_image_padding
from ..podspec.disabled import drop_disabled_fields
from ..podspec.spec import validate_spec

SPEC = Path("spec")
ANNOTATIONS = Path("metadata", "annotations")

_AMOUNTS = ("limits", "requests", "overhead")


class PodWriteStrategy(Strategy):
    generation_follows = ("spec",)

    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        drop_disabled_fields(obj, old, self.features)

    def changes_generation(self, obj: Object, old: Object) -> bool:
        return not equivalent(obj["spec"], old["spec"])

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate_metadata(obj)
        yield from self.validate_pod(obj, old)

    def validate_pod(self, obj: Object, old: Object | None) -> Errors:
        spec = obj["spec"]
        if annotations := annotations_of(obj):
            yield from validate_pod_annotations(annotations, spec, ANNOTATIONS)
        yield from validate_spec(spec, SPEC, old and old["spec"], obj["metadata"], self.features)
        if not spec.get("serviceAccountName"):
            yield from each(spec.get("volumes"), SPEC / "volumes", _validate_has_no_token)
        for field in ("containers", "initContainers"):
            yield from each(spec.get(field), SPEC / field, validate_image_padding)


def _validate_has_no_token(volume: Object, path: Path) -> Errors:
    for index, source in enumerate(dig(volume, "projected", "sources") or ()):
        if "serviceAccountToken" in source:
            at = (path / "projected" / "sources")[index] / "serviceAccountToken"
            yield forbidden(at, "must not be specified when serviceAccountName is not set")


def validate_annotations_update(obj: Object, old: Object) -> Errors:
    annotations = annotations_of(obj)
    yield from validate_fixed_annotations(annotations, annotations_of(old), ANNOTATIONS)
    if annotations:
        yield from validate_pod_annotations(annotations, obj["spec"], ANNOTATIONS)


def equivalent(part: Object, old: Object) -> bool:
    """For a spec or a container. Amounts compare by value, so `1Gi` is `1073741824`."""
    return part == old or same(_by_value(part), _by_value(old))


def _by_value(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        return [_by_value(item) for item in value]
    if not isinstance(value, dict):
        return value
    if key in _AMOUNTS:
        return {name: Quantity.parse(amount).nanos for name, amount in value.items()}
    return {name: _by_value(item, name) for name, item in value.items()}
