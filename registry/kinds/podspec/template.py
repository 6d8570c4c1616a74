"""What a kind that holds a pod template calls."""

from collections.abc import Iterator

from ...meta.field import Errors, Path, forbidden
from ...meta.metadata import validate_annotations, validate_labels
from ...meta.objects import Object, annotations_of, labels_of
from ...versions.features import Features
from .annotations import validate_pod_annotations
from .profiles import validate_profiles_agree
from .spec import validate_spec
from .warnings import pod_warnings


def validate_template(template: Object, path: Path, old: Object | None, features: Features) -> Errors:
    spec, annotations = template["spec"], annotations_of(template)
    yield from validate_template_metadata(template, path)
    yield from validate_spec(spec, path / "spec", old and old["spec"], {}, features)
    if annotations:
        yield from validate_profiles_agree(annotations, spec, path / "spec")
    if spec.get("ephemeralContainers"):
        yield forbidden(path / "spec" / "ephemeralContainers", "ephemeral containers not allowed in pod template")


def validate_template_metadata(template: Object, path: Path) -> Errors:
    yield from validate_labels(labels_of(template), path / "labels")
    if annotations := annotations_of(template):
        yield from validate_annotations(annotations, path / "annotations")
        yield from validate_pod_annotations(annotations, template["spec"], path / "annotations")


def template_warnings(template: Object | None, path: Path, features: Features) -> Iterator[str]:
    return pod_warnings(template, path, features, is_template=True) if template else iter(())
