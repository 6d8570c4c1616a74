"""The template of an object that is made for each pod, such as the claim of an ephemeral volume."""

from ...meta.field import Errors, Path, required
from ...meta.metadata import validate_annotations, validate_labels
from ...meta.objects import Object
from .claim_spec import validate_claim_spec
from .fields import forbid

_SET_ON_THE_OBJECT = (
    *("name", "generateName", "namespace", "selfLink", "uID", "resourceVersion", "generation", "creationTimestamp"),
    *("deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields"),
)


def validate_template_metadata(meta: Object, path: Path) -> Errors:
    yield from validate_annotations(meta.get("annotations"), path / "annotations")
    yield from validate_labels(meta.get("labels"), path / "labels")
    # The real server makes these paths from Go's field names, and so misspells the uid.
    yield from forbid(meta | {"uID": meta.get("uid")}, path, _SET_ON_THE_OBJECT, "cannot be set")


def validate_ephemeral_source(source: Object, path: Path) -> Errors:
    at = path / "volumeClaimTemplate"
    if (template := source.get("volumeClaimTemplate")) is None:
        yield required(at)
    else:
        yield from validate_template_metadata(template["metadata"], at / "metadata")
        yield from validate_claim_spec(template["spec"], at / "spec")
