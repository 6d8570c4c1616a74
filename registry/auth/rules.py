"""What a PolicyRule allows."""

from collections.abc import Iterator
from itertools import product

from ..meta.objects import Object
from ..meta.users import Access, User

GROUP = "rbac.authorization.k8s.io"


def rule_allows(rule: Object, access: Access) -> bool:
    if not _lists(rule["verbs"], access.verb):
        return False
    if access.path and not access.resource:
        return any(_covers_path(pattern, access.path) for pattern in rule.get("nonResourceURLs", ()))
    if not _lists(rule.get("apiGroups", ()), access.group):
        return False
    resources, only = rule.get("resources", ()), rule.get("resourceNames")
    if only and access.name not in only:
        return False
    if access.subresource:
        return _lists(resources, full_resource(access)) or f"*/{access.subresource}" in resources
    return _lists(resources, access.resource)


def full_resource(access: Access) -> str:
    return f"{access.resource}/{access.subresource}" if access.subresource else access.resource


def _lists(values: list[str], value: str) -> bool:
    return value in values or "*" in values


def _covers_path(pattern: str, path: str) -> bool:
    return path.startswith(pattern.rstrip("*")) if pattern.endswith("*") else pattern == path


def accesses_of(rule: Object, user: User) -> Iterator[Access]:
    """Each single thing that a rule grants. A wildcard stays as it is, so that only another wildcard allows it."""
    verbs = rule.get("verbs") or ()
    lists = (rule.get("apiGroups") or (), rule.get("resources") or (), rule.get("resourceNames") or [""], verbs)
    for group, full, name, verb in product(*lists):
        resource, _, subresource = full.partition("/")
        yield Access(user, verb, group, "", resource if subresource else full, subresource, name=name)
    for path, verb in product(rule.get("nonResourceURLs") or (), verbs):
        yield Access(user, verb, path=path)
