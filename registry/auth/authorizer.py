"""Decides whether a user may do something."""

from ..gocompat.text import quote
from ..meta import errors
from ..meta.objects import Qualified
from ..meta.users import MASTERS, Access, Decision
from .grants import Grant, Grants, resolution_errors
from .rules import full_resource, rule_allows


class RbacAuthorizer:
    def __init__(self, grants: Grants) -> None:
        self.grants = grants

    def allows(self, access: Access) -> bool:
        return MASTERS in access.user.groups or self._allowing_grant(access) is not None

    def decide(self, access: Access) -> Decision:
        if MASTERS in access.user.groups:
            return Decision(True)
        if grant := self._allowing_grant(access):
            return Decision(True, f"RBAC: allowed by {grant.describe(access.user)}")
        missing = resolution_errors(list(self.grants.of(access.user, access.namespace)))
        return Decision(False, missing and f"RBAC: {missing}")

    def authorize(self, access: Access) -> None:
        if not self.allows(access):
            raise refusal(access, self.decide(access).reason)

    def _allowing_grant(self, access: Access) -> Grant | None:
        for grant in self.grants.of(access.user, access.namespace):
            for rule in grant.rules or ():
                if rule_allows(rule, access):
                    return grant
        return None


def refusal(access: Access, reason: str) -> errors.ApiError:
    import html  # it comes with a long table of entities

    why = html.escape(f"User {quote(access.user.name)} cannot {access.verb} {_target(access)}", quote=False)
    return errors.forbidden(
        Qualified(access.group, access.resource), access.name, f"{why}: {reason}" if reason else why
    )


def _target(access: Access) -> str:
    if not access.resource:
        return f"path {quote(access.path)}"
    scope = f"in the namespace {quote(access.namespace)}" if access.namespace else "at the cluster scope"
    return f"resource {quote(full_resource(access))} in API group {quote(access.group)} {scope}"
