"""The users and groups that Kubernetes itself defines."""

from ..meta import names
from ..request import User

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
