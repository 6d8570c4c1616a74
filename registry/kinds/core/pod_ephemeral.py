"""`pods/ephemeralcontainers`: adds containers for debugging to a pod that exists."""

from ...gocompat.text import quote
from ...meta.field import Errors, Path, forbidden
from ...meta.objects import Object, annotations_of
from ...rest.strategy import keep_metadata
from ...schema.go_structs import difference, go_struct
from ..podspec.annotations import MIRROR
from .pod_rules import SPEC, PodWriteStrategy, equivalent, validate_annotations_update

_FIELD = "ephemeralContainers"


class EphemeralContainersStrategy(PodWriteStrategy):
    """As on the real server, a writer comes to own even the fields that are discarded here."""

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        assert old is not None
        obj |= {"spec": old["spec"] | {_FIELD: obj["spec"].get(_FIELD, [])}, "status": old["status"]}
        keep_metadata(obj, old)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        if MIRROR in annotations_of(old):
            yield forbidden(Path(""), "static pods do not support ephemeral containers")
            return
        yield from super().validate_update(obj, old)
        yield from validate_annotations_update(obj, old)
        containers = {container["name"]: container for container in obj["spec"][_FIELD]}
        for before in old["spec"].get(_FIELD, ()):
            after, subject = containers.get(before["name"]), f"existing ephemeral containers {quote(before['name'])}"
            if after is None:
                yield forbidden(SPEC / _FIELD, f"{subject} may not be removed\n")
            elif not equivalent(after, before):
                changes = difference(*(go_struct("core.v1.EphemeralContainer", side) for side in (before, after)))
                yield forbidden(SPEC / _FIELD, f"{subject} may not be changed\n{changes}")
