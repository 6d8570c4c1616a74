"""A policy's messages can reveal its parameters, so whoever points it at some must be able to read them."""

from ...admission.dynamic.lookups import Lookups
from ...gocompat.text import plain
from ...meta.objects import Object, dig, split_api_version
from ...meta.users import Access, User


def policy_refusal(lookups: Lookups, user: User, kind: Object) -> str:
    """Why the user may not name this paramKind; empty if they may."""
    if lookups.authorizer.allows(Access(user, "get", *_locate(lookups, kind), namespace="*", name="*")):
        return ""
    named = f"(kind={kind['kind']}, apiVersion={kind['apiVersion']})"
    return f'user {_shown(user)} must have "get" permission on all objects of the referenced paramKind {named}'


def binding_refusal(lookups: Lookups, user: User, spec: Object, policies: str) -> str:
    """The same for a paramRef. `policies` is the resource that has its policy."""
    policy, reference = lookups.informer(policies).get("", spec["policyName"]), spec["paramRef"]
    kind, verb = dig(policy, "spec", "paramKind"), "get" if reference.get("name") else "list"
    where = _locate(lookups, kind) if kind else ("*", "*", "*")
    if lookups.authorizer.allows(
        Access(user, verb, *where, namespace=reference.get("namespace", ""), name=reference.get("name", ""))
    ):
        return ""
    lack = f'user {_shown(user)} does not have "{verb}" permission'
    if policy is None:
        unknown = f"get policy {spec['policyName']}"
    elif kind and where[2] == "*":
        unknown = f"resolve paramKind &{{{kind['apiVersion']} {kind['kind']}}}"
    else:
        return f"{lack} on the object referenced by paramRef"
    lack += " for all groups, versions and resources"
    return f"unable to {unknown} to determine minimum required permissions and {lack}"


def _locate(lookups: Lookups, kind: Object) -> tuple[str, str, str]:
    resource = lookups.catalog.of_kind(kind["apiVersion"], kind["kind"])
    return *split_api_version(kind["apiVersion"]), resource.plural if resource else "*"


def _shown(user: User) -> str:
    return f"&{{{user.name} {user.uid} {plain(user.groups)} {plain(dict(user.extra))}}}"
