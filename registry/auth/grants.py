"""Which roles are bound to a user."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ..gocompat.text import aggregate, quote
from ..meta import errors
from ..meta.errors import ApiError
from ..meta.objects import Object, Qualified
from ..meta.users import User, account_user_name
from ..rest.informer import InformerFactory
from .rules import GROUP

_ROLES, _CLUSTER_ROLES = f"roles.{GROUP}", f"clusterroles.{GROUP}"
_BINDINGS, _CLUSTER_BINDINGS = f"rolebindings.{GROUP}", f"clusterrolebindings.{GROUP}"


@dataclass(slots=True)
class Grant:
    binding: Object
    rules: list[Object] | None  # None if the role does not exist

    def describe(self, user: User) -> str:
        meta, role = self.binding["metadata"], self.binding["roleRef"]
        namespace = meta.get("namespace", "")
        identities = _identities(user, namespace)
        subject = next(found for found in self.binding["subjects"] if _identity(found, namespace) in identities)
        who = subject["name"]
        if subject["kind"] == "ServiceAccount":
            who += f"/{subject.get('namespace') or namespace}"
        name = f"{meta['name']}/{namespace}" if namespace else meta["name"]
        return (
            f"{self.binding['kind']} {quote(name)} of {role['kind']} {quote(role['name'])} "
            f"to {subject['kind']} {quote(who)}"
        )


class Grants:
    def __init__(self, informer: InformerFactory) -> None:
        self._informer = informer  # asked late, since the admin needs no roles to be parsed

    def of(self, user: User, namespace: str) -> Iterator[Grant]:
        """Those that hold everywhere, then those of the namespace."""
        for scope in ("", namespace) if namespace else ("",):
            bindings, seen = self._informer(_BINDINGS) if scope else self._informer(_CLUSTER_BINDINGS), set()
            for identity in _identities(user, scope):
                for binding in bindings.lookup(_by_subject, identity):
                    if (name := binding["metadata"]["name"]) not in seen:
                        seen.add(name)
                        yield Grant(binding, self.rules_of(binding["roleRef"], scope))

    def rules_of(self, reference: Object, namespace: str) -> list[Object] | None:
        if reference["kind"] == "Role":
            role = self._informer(_ROLES).get(namespace, reference["name"])
        else:
            role = self._informer(_CLUSTER_ROLES).get("", reference["name"])
        return None if role is None else role["rules"] or []


def missing_role(reference: Object) -> ApiError:
    return errors.not_found(Qualified(GROUP, reference["kind"].lower()), reference["name"])


def resolution_errors(grants: list[Grant]) -> str:
    """Names the roles that are bound but do not exist, if there are any."""
    missing = [missing_role(grant.binding["roleRef"]).message for grant in grants if grant.rules is None]
    return aggregate(missing) if missing else ""


def _identities(user: User, scope: str) -> list[Hashable]:
    return [(scope, False, user.name), *((scope, True, group) for group in user.groups)]


def _identity(subject: Object, scope: str) -> Hashable:
    """Where it is bound, whether it is a group, and its name."""
    name = subject["name"]
    if subject["kind"] == "ServiceAccount":
        name = account_user_name(subject.get("namespace") or scope, name)
    return scope, subject["kind"] == "Group", name


def _by_subject(binding: Object) -> list[Hashable]:
    return [_identity(subject, binding["metadata"].get("namespace", "")) for subject in binding.get("subjects", ())]
