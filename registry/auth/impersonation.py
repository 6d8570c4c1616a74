"""Acting as someone else, which takes the verb `impersonate` on each part of their identity."""

from collections.abc import Iterator
from dataclasses import replace

from ..meta.users import ANONYMOUS, AUTHENTICATED, UNAUTHENTICATED, Access, User, account_groups, account_of
from ..rest.backend import Authorizer

GROUP = "authentication.k8s.io"


def impersonate(authorizer: Authorizer, user: User, wanted: User) -> User:
    """`wanted`, with the groups that are implied. Raises Forbidden."""
    for access in parts_of(user, wanted):
        authorizer.authorize(access)
    return with_implied_groups(wanted)


def with_implied_groups(wanted: User) -> User:
    account = account_of(wanted.name)
    groups = wanted.groups or (account_groups(account[0]) if account else ())
    implied = UNAUTHENTICATED if wanted.name == ANONYMOUS.name else AUTHENTICATED
    if implied not in groups and UNAUTHENTICATED not in groups:
        groups = (*groups, implied)
    return replace(wanted, groups=groups)


def parts_of(user: User, wanted: User) -> Iterator[Access]:
    if account := account_of(wanted.name):
        yield Access(user, "impersonate", resource="serviceaccounts", namespace=account[0], name=account[1])
    else:
        yield Access(user, "impersonate", resource="users", name=wanted.name)
    for group in wanted.groups:
        yield Access(user, "impersonate", resource="groups", name=group)
    for key, values in wanted.extra.items():
        for value in values:
            yield Access(user, "impersonate", GROUP, "v1", "userextras", key, name=value)
    if wanted.uid:
        yield Access(user, "impersonate", GROUP, "v1", "uids", name=wanted.uid)
