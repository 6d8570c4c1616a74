"""LocalSubjectAccessReview: may this user do that in this namespace?"""

from ...meta.field import Errors, invalid
from ...meta.objects import Object
from .subject_access_review import SPEC, AccessReviewHandler, refuse_path


class LocalAccessReviewHandler(AccessReviewHandler):
    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        resource, other = obj["spec"].get("resourceAttributes"), obj["spec"].get("nonResourceAttributes")
        if resource is not None and (namespace := resource.get("namespace", "")) != obj["metadata"].get("namespace"):
            yield invalid(SPEC / "resourceAttributes" / "namespace", namespace, "must match metadata.namespace")
        if other is not None:
            yield refuse_path(other, "disallowed on this kind of request")


ENDPOINTS = {"": LocalAccessReviewHandler}
