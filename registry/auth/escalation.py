"""Nobody may grant what they do not hold."""

from collections.abc import Iterable
from math import prod

from ..gocompat.text import plain, quote
from ..meta.objects import Object
from ..meta.users import Access, User
from .grants import Grants, resolution_errors
from .rules import accesses_of, full_resource, rule_allows

MAX_PERMISSIONS = 100_000  # a rule's lists multiply, and each combination is checked
EVERYTHING: list[Object] = [
    {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]},
    {"verbs": ["*"], "nonResourceURLs": ["*"]},
]


def escalation(grants: Grants, user: User, namespace: str, rules: list[Object]) -> str:
    """Why the user may not grant these rules; empty if they may."""
    if sum(prod(len(values or "-") for values in rule.values()) for rule in rules) > MAX_PERMISSIONS:
        return f"the rules combine to more than {MAX_PERMISSIONS} permissions, which are too many to check"
    granted_to_user = list(grants.of(user, namespace))
    held = [rule for grant in granted_to_user for rule in grant.rules or ()]
    for_any_name = [rule for rule in held if not rule.get("resourceNames")]
    granted = ((access, bool(rule.get("resourceNames"))) for rule in rules for access in accesses_of(rule, user))
    lacking = _summarize(
        (access, named)
        for access, named in granted
        if not any(rule_allows(rule, access) for rule in (held if named else for_any_name))
    )
    if not lacking:
        return ""
    who = f"user {quote(user.name)} (groups={_quoted(user.groups)})"
    why = "\n".join([f"{who} is attempting to grant RBAC permissions not currently held:", *lacking])
    missing = resolution_errors(granted_to_user)
    return f"{why}; resolution errors: [{missing}]" if missing else why


def _summarize(accesses: Iterable[tuple[Access, bool]]) -> list[str]:
    """A line for each resource with all its verbs, and one for each path and verb. The flag is for a name."""
    lines, verbs = set(), dict[str, list[str]]()
    for access, named in accesses:
        if access.path:
            lines.add(f"{{NonResourceURLs:[{quote(access.path)}], Verbs:[{quote(access.verb)}]}}")
            continue
        target = f"APIGroups:[{quote(access.group)}], Resources:[{quote(full_resource(access))}]"
        if named:
            target += f", ResourceNames:[{quote(access.name)}]"
        verbs.setdefault(target, []).append(access.verb)
    return sorted(lines | {f"{{{target}, Verbs:{_quoted(listed)}}}" for target, listed in verbs.items()})


def _quoted(texts: Iterable[str]) -> str:
    return plain([quote(text) for text in texts])
