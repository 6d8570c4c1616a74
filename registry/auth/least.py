"""The least roles that allow what a user was seen to do."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..meta.objects import Object
from ..meta.users import Access, account_of
from .rules import GROUP, full_resource

_VERB_ORDER = ("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection")

Verbs = dict[tuple[str, str], set[str]]  # by API group and resource


def least_roles(user_name: str, accesses: Iterable[Access]) -> list[Object]:
    """A ClusterRole for what is outside namespaces or across them, and a Role for the rest in each namespace.

    Rules name no objects, since the next run will have other names.
    """
    scopes: dict[str, Verbs] = defaultdict(lambda: defaultdict(set))
    paths: dict[str, set[str]] = defaultdict(set)
    for access in accesses:
        if not access.resource:
            paths[access.path].add(access.verb)
            continue
        # A request for a Namespace counts as being in it, but a Role cannot be there before the namespace is.
        is_namespace = (access.group, access.resource) == ("", "namespaces")
        scopes["" if is_namespace else access.namespace][access.group, full_resource(access)].add(access.verb)
    everywhere = scopes.pop("", {})
    path_rules = [{"nonResourceURLs": listed, "verbs": verbs} for listed, verbs in _by_verbs(paths)]
    rules = {"": _resource_rules(everywhere) + path_rules}
    for namespace, needed in sorted(scopes.items()):
        rules[namespace] = _resource_rules({key: needed[key] - everywhere.get(key, set()) for key in needed})
    return [_role(_role_name(user_name), namespace, found) for namespace, found in rules.items() if found]


def _resource_rules(needed: Verbs) -> list[Object]:
    return [
        {"apiGroups": [group], "resources": resources, "verbs": verbs}
        for group in sorted({group for group, _ in needed})
        for resources, verbs in _by_verbs({key[1]: needed[key] for key in needed if key[0] == group})
    ]


def _by_verbs(needed: dict[str, set[str]]) -> list[tuple[list[str], list[str]]]:
    """Targets that need the same verbs share a rule."""
    targets: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for target, verbs in sorted(needed.items()):
        if verbs:
            usual = (verb for verb in _VERB_ORDER if verb in verbs)
            targets[*usual, *sorted(verbs.difference(_VERB_ORDER))].append(target)
    return [(listed, list(verbs)) for verbs, listed in targets.items()]


def _role_name(user_name: str) -> str:
    account = account_of(user_name)
    # With a suffix, or the role for a user called admin would replace the default role of that name.
    return f"{account[1] if account else re.sub('[/%]', '-', user_name)}-least"


def _role(name: str, namespace: str, rules: list[Object]) -> Object:
    kind, where = ("Role", {"namespace": namespace}) if namespace else ("ClusterRole", {})
    return {"apiVersion": f"{GROUP}/v1", "kind": kind, "metadata": {"name": name, **where}, "rules": rules}
