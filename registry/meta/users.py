"""Who asks for what, and the users and groups that Kubernetes itself defines."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from . import names
from .objects import Object

MASTERS, AUTHENTICATED = "system:masters", "system:authenticated"


@dataclass(frozen=True, slots=True)
class User:
    name: str
    uid: str = ""
    groups: tuple[str, ...] = ()
    extra: Mapping[str, list[str]] = field(default_factory=dict)

    def info(self) -> Object:
        """As the API's UserInfo."""
        info = {"username": self.name, "uid": self.uid, "groups": list(self.groups), "extra": dict(self.extra)}
        return {key: value for key, value in info.items() if value}


ADMIN = User("admin", "admin", (MASTERS, AUTHENTICATED))
API_SERVER = User("system:apiserver", groups=(AUTHENTICATED, MASTERS))


@dataclass(slots=True)
class Access:
    """What a user wants to do: to a resource or, if that is empty, at a path."""

    user: User
    verb: str
    group: str = ""
    version: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    path: str = ""


class Decision(NamedTuple):
    allowed: bool
    reason: str = ""


UNAUTHENTICATED = "system:unauthenticated"
ANONYMOUS = User("system:anonymous", groups=(UNAUTHENTICATED,))
CREDENTIAL_ID = "authentication.kubernetes.io/credential-id"
_ACCOUNT_PREFIX = "system:serviceaccount:"


def account_user_name(namespace: str, name: str) -> str:
    return f"{_ACCOUNT_PREFIX}{namespace}:{name}"


def account_groups(namespace: str) -> tuple[str, ...]:
    return "system:serviceaccounts", f"system:serviceaccounts:{namespace}"


def account_of(user_name: str) -> tuple[str, str] | None:
    """The namespace and the name, if the user is a service account."""
    if not user_name.startswith(_ACCOUNT_PREFIX):
        return None
    namespace, _, name = user_name.removeprefix(_ACCOUNT_PREFIX).partition(":")
    return None if names.dns_label(namespace) or names.dns_subdomain(name) else (namespace, name)


def node_of(user: User) -> str:
    """The node that a service account's token names, or ""."""
    nodes = user.extra.get("authentication.kubernetes.io/node-name", ())
    return nodes[0] if len(nodes) == 1 and account_of(user.name) else ""
