"""Decides whether a user may do something."""

import html
from typing import TYPE_CHECKING, NamedTuple

from ..meta import errors
from ..meta.gotext import quote
from ..meta.objects import Qualified
from ..request import MASTERS, Access
from .grants import Grant, Grants, resolution_errors
from .rules import full_resource, rule_allows

if TYPE_CHECKING:
    from ..registry import Registry


class Decision(NamedTuple):
    allowed: bool
    reason: str = ""


def allows(registry: "Registry", access: Access) -> bool:
    return MASTERS in access.user.groups or _allowing_grant(registry, access) is not None


def decide(registry: "Registry", access: Access) -> Decision:
    if MASTERS in access.user.groups:
        return Decision(True)
    if grant := _allowing_grant(registry, access):
        return Decision(True, f"RBAC: allowed by {grant.describe(access.user)}")
    missing = resolution_errors(list(registry.part(Grants).of(access.user, access.namespace)))
    return Decision(False, missing and f"RBAC: {missing}")


def authorize(registry: "Registry", access: Access) -> None:
    if not allows(registry, access):
        why = html.escape(f"User {quote(access.user.name)} cannot {access.verb} {_target(access)}", quote=False)
        if reason := decide(registry, access).reason:
            why += f": {reason}"
        raise errors.forbidden(Qualified(access.group, access.resource), access.name, why)


def _allowing_grant(registry: "Registry", access: Access) -> Grant | None:
    for grant in registry.part(Grants).of(access.user, access.namespace):
        for rule in grant.rules or ():
            if rule_allows(rule, access):
                return grant
    return None


def _target(access: Access) -> str:
    if not access.resource:
        return f"path {quote(access.path)}"
    scope = f"in the namespace {quote(access.namespace)}" if access.namespace else "at the cluster scope"
    return f"resource {quote(full_resource(access))} in API group {quote(access.group)} {scope}"
