"""Constrained impersonation: the right to act as someone, together with the right to do just this as them."""

from collections.abc import Iterator
from dataclasses import replace

from ..gocompat.text import aggregate, quote
from ..meta import names
from ..meta.errors import ApiError
from ..meta.field import Path
from ..meta.rules import domain_prefixed_path
from ..meta.users import MASTERS, Access, User, account_of, node_of
from ..rest.backend import Authorizer
from .authorizer import refusal
from .impersonation import GROUP, impersonate, parts_of, with_implied_groups

_LEGACY = ""
_NODE_PREFIX = "system:node:"
_REMEMBERED_USERS = 10_000


class ConstrainedImpersonation:
    """It tries each mode, but first the one that last worked for this user, whose refusal is then the one shown."""

    def __init__(self, authorizer: Authorizer) -> None:
        self._authorizer = authorizer
        self._last_mode: dict[str, str] = {}

    def impersonate(self, access: Access, wanted: User) -> User:
        """`access` is the request, as from the user who sent it. Raises Forbidden."""
        refusals, last = [], self._last_mode.get(access.user.name)
        for mode in sorted(_modes(access.user, wanted), key=lambda mode: mode != last):
            try:
                user = self._attempt(mode, access, wanted)
            except ApiError as error:
                refusals.append(error)
                continue
            if len(self._last_mode) >= _REMEMBERED_USERS:
                self._last_mode.clear()
            self._last_mode[access.user.name] = mode
            return user
        raise refusals[0]

    def _attempt(self, mode: str, access: Access, wanted: User) -> User:
        if mode == _LEGACY:
            return impersonate(self._authorizer, access.user, wanted)
        self._authorizer.authorize(replace(access, verb=f"impersonate-on:{mode}:{access.verb}"))
        if mode.endswith("-node"):
            name = "*" if mode == "associated-node" else wanted.name.removeprefix(_NODE_PREFIX)
            self._authorizer.authorize(Access(access.user, f"impersonate:{mode}", GROUP, "v1", "nodes", name=name))
            return with_implied_groups(replace(wanted, groups=("system:nodes",)))
        for part in sorted(parts_of(access.user, wanted), key=lambda part: part.resource in ("groups", "userextras")):
            needed = replace(part, verb=f"impersonate:{mode}", group=GROUP, version="v1")
            _refuse_unsafe(needed, wanted)
            self._authorizer.authorize(needed)
        return with_implied_groups(wanted)


def _modes(user: User, wanted: User) -> Iterator[str]:
    node = wanted.name.removeprefix(_NODE_PREFIX)
    is_node, is_bare = node != wanted.name and not names.dns_subdomain(node), wanted == User(wanted.name)
    if not is_node and not account_of(wanted.name):
        yield "user-info"
    elif is_bare and is_node:
        yield from ("associated-node", "arbitrary-node") if node_of(user) == node else ("arbitrary-node",)
    elif is_bare:
        yield "serviceaccount"
    yield _LEGACY


def _refuse_unsafe(access: Access, wanted: User) -> None:
    """What no rule can allow."""
    resource, name, what = access.resource, "", None
    if resource == "groups" and "" in wanted.groups:
        what = "the empty string group is not allowed"
    elif resource == "groups" and MASTERS in wanted.groups:
        name, what = MASTERS, f"the {MASTERS} group is not allowed"
    elif resource == "userextras":
        what = next(_extra_faults(wanted), None)
    if what:
        raise refusal(replace(access, subresource="", name=name), f"impersonating {what}")


def _extra_faults(wanted: User) -> Iterator[str]:
    for key, values in wanted.extra.items():
        if not key:
            yield "the empty string key in extra is not allowed"
        if faults := domain_prefixed_path(key, Path("extra", "key")):
            yield f"an invalid key in extra is not allowed: {aggregate(map(str, faults))}"
        if key != key.lower():
            yield f"a non-lowercase key in extra is not allowed: {quote(key)}"
        if "" in values:
            yield "the empty string value in extra is not allowed"
