"""What roles and bindings share: both grant permissions, and so both check their author."""

from abc import ABC, abstractmethod

from ...auth.authorizer import RbacAuthorizer
from ...auth.escalation import escalation
from ...auth.rules import GROUP
from ...catalog.resource import Resource
from ...meta import errors, names
from ...meta.clock import Clock
from ...meta.field import Errors
from ...meta.objects import Object, same
from ...meta.users import MASTERS, Access
from ...rest.request import Request
from ...rest.strategy import Strategy

_COLLECTORS_FIELDS = dict.fromkeys(("ownerReferences", "finalizers", "selfLink", "managedFields"))


class GrantingStrategy(Strategy, ABC):
    name_format = staticmethod(names.path_segment)
    allow_create_on_update = True

    def __init__(self, resource: Resource, clock: Clock, *, authorizer: RbacAuthorizer) -> None:
        super().__init__(resource, clock)
        self.authorizer = authorizer

    async def begin_create(self, obj: Object, request: Request) -> None:
        if MASTERS not in request.user.groups:
            self.check_author(obj, None, request)

    async def begin_update(self, obj: Object, old: Object, request: Request) -> None:
        # The garbage collector must be able to edit the owners of anything.
        if MASTERS not in request.user.groups and not same(_content(obj), _content(old)):
            self.check_author(obj, old, request)

    @abstractmethod
    def check_author(self, obj: Object, old: Object | None, request: Request) -> None:
        """Raises unless the user may grant what the object does."""

    def user_may(self, request: Request, verb: str, resource: str, name: str) -> bool:
        return self.authorizer.allows(Access(request.user, verb, GROUP, "*", resource, "", request.namespace, name))

    def refuse_escalation(self, obj: Object, request: Request, rules: list[Object], instead: str = "") -> None:
        if why := escalation(self.authorizer.grants, request.user, request.namespace, rules):
            raise errors.forbidden(self.resource.qualified, obj["metadata"].get("name", ""), instead or why)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_again(obj)
        yield from super().validate_update(obj, old)


def _content(obj: Object) -> Object:
    return obj | {"metadata": obj["metadata"] | _COLLECTORS_FIELDS}
