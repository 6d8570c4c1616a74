"""SubjectAccessReview: may this user do that?"""

from ...meta.errors import refuse_invalid
from ...meta.field import Errors, FieldError, Path, invalid
from ...meta.metadata import METADATA
from ...meta.objects import Object, Qualified
from ...meta.users import Access, User
from ...rest.handler import Handler
from ...rest.request import Reply, Request
from .selectors import ignored_selectors, validate_selectors

SPEC = Path("spec")
_ATTRIBUTES = ("verb", "group", "version", "resource", "subresource", "namespace", "name", "path")


class AccessReviewHandler(Handler):
    async def create(self, request: Request, obj: Object) -> Reply:
        refuse_invalid(Qualified(self.resource.group, ""), "", self.validate(obj))
        await self.admission.validate(request, obj, None)
        spec = obj["spec"]
        asked = spec.get("resourceAttributes") or spec.get("nonResourceAttributes") or {}
        access = Access(self.subject(request, spec), *(asked.get(name, "") for name in _ATTRIBUTES))
        allowed, reason = self.authorizer.decide(access)
        status = {"allowed": allowed, "reason": reason, "evaluationError": "; ".join(ignored_selectors(asked))}
        return Reply(obj=obj | {"status": status})

    def subject(self, request: Request, spec: Object) -> User:
        return User(spec.get("user", ""), groups=tuple(spec.get("groups") or ()))

    def validate(self, obj: Object) -> Errors:
        spec, meta = obj["spec"], obj["metadata"]
        resource, other = spec.get("resourceAttributes"), spec.get("nonResourceAttributes")
        if resource is not None and other is not None:
            why = "cannot be specified in combination with resourceAttributes"
            yield refuse_path(other, why)
        if resource is None and other is None:
            why = "exactly one of nonResourceAttributes or resourceAttributes must be specified"
            yield invalid(SPEC / "resourceAttributes", None, why)
        yield from self.validate_subject(spec)
        yield from validate_selectors(resource or {}, SPEC / "resourceAttributes")
        if any(value for name, value in meta.items() if name not in ("namespace", "managedFields")):
            yield invalid(METADATA, meta, "must be empty" + " except for namespace" * self.resource.namespaced)

    def validate_subject(self, spec: Object) -> Errors:
        if not spec.get("user") and not spec.get("groups"):
            yield invalid(SPEC / "user", "", "at least one of user or group must be specified")


def refuse_path(attributes: Object, why: str) -> FieldError:
    shown = {"Path": attributes.get("path", ""), "Verb": attributes.get("verb", "")}
    return invalid(SPEC / "nonResourceAttributes", shown, why)


ENDPOINTS = {"": AccessReviewHandler}
