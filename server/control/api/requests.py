"""What outside clients have asked for."""

from ....registry.gocompat.text import quote
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object
from ....registry.meta.users import AUTHENTICATED, Access, User
from .base import Controls

_ANYONE = User("", groups=(AUTHENTICATED,))


class RequestControls(Controls):
    async def requests(self) -> list[Object]:
        return [entry.describe() for entry in self._requests.entries]

    async def clear_requests(self) -> None:
        """Empty `requests`, and forget what `least_roles` has learnt."""
        self._requests.clear()

    async def least_roles(self, user: str) -> list[Object]:
        """The least Roles and ClusterRoles that allow all that the user has asked for."""
        from ....registry.auth.least import least_roles

        needs = self._requests.needs_of(user)
        if not needs:
            seen = ", ".join(self._requests.users()) or "nobody"
            raise ApiError(404, "NotFound", f"no request from {quote(user)} has been seen; there were some from {seen}")
        return least_roles(user, (need for need in needs if not self._open_to_all(need)))

    def _open_to_all(self, need: Access) -> bool:
        where = (need.group, need.version, need.resource, need.subresource, need.namespace, need.name, need.path)
        return self._registry.authorizer.allows(Access(_ANYONE, need.verb, *where))
