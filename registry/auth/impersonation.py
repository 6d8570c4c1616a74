"""Acting as someone else, which takes the verb `impersonate` on each part of their identity."""

from collections.abc import Iterator
from dataclasses import replace

from ..meta.users import ANONYMOUS, AUTHENTICATED, UNAUTHENTICATED, Access, User, account_groups, account_of
from ..rest.backend import Authorizer

_GROUP = "authentication.k8s.io"


def impersonate(authorizer: Authorizer, user: User, wanted: User) -> User:
    """`wanted`, with the groups that are implied. Raises Forbidden."""
    account = account_of(wanted.name)
    for access in _needed(user, wanted, account):
        authorizer.authorize(access)
    groups = wanted.groups or (account_groups(account[0]) if account else ())
    implied = UNAUTHENTICATED if wanted.name == ANONYMOUS.name else AUTHENTICATED
    if implied not in groups and UNAUTHENTICATED not in groups:
        groups = (*groups, implied)
    return replace(wanted, groups=groups)


def _needed(user: User, wanted: User, account: tuple[str, str] | None) -> Iterator[Access]:
    if account:
        yield Access(user, "impersonate", resource="serviceaccounts", namespace=account[0], name=account[1])
    else:
        yield Access(user, "impersonate", resource="users", name=wanted.name)
    for group in wanted.groups:
        yield Access(user, "impersonate", resource="groups", name=group)
    for key, values in wanted.extra.items():
        for value in values:
            yield Access(user, "impersonate", _GROUP, "v1", "userextras", key, name=value)
    if wanted.uid:
        yield Access(user, "impersonate", _GROUP, "v1", "uids", name=wanted.uid)
