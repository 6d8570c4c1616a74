"""What a kind that holds a pod template calls."""

from collections.abc import Iterator

from ...meta.field import Errors, Path
from ...meta.metadata import validate_annotations, validate_labels
from ...meta.objects import Object
from ...meta.rules import present


def drop_disabled_fields(template: Object, old: Object | None = None) -> None:
    template["spec"].pop("hostnameOverride", None)


def validate_template(template: Object, path: Path, old: Object | None = None) -> Errors:
    yield from validate_labels(template["metadata"].get("labels"), path / "labels")
    yield from validate_annotations(template["metadata"].get("annotations"), path / "annotations")
    yield from present(template["spec"].get("containers"), path / "spec" / "containers")


def template_warnings(template: Object | None, path: Path, old: Object | None = None) -> Iterator[str]:
    yield from ()
