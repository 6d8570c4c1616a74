"""What a definition's status should say of its names and of its approval."""

import re
from collections.abc import Iterable

from ..gocompat.text import aggregate, quote
from ..meta.objects import Object, annotations_of, condition_of
from .definition import APPROVAL, Definition

_PROTECTED = (".k8s.io", ".kubernetes.io")
_POLICY = "https://github.com/kubernetes/enhancements/pull/1111"
_URL = re.compile(r"[a-zA-Z][-a-zA-Z0-9+.]*://[^\s/?#]+(?:[/?][^\x00-\x1f\x7f]*)?")
# Each name, and the names of others that it must differ from.
_RESOURCE_NAMES, _KIND_NAMES = ("plural", "singular", "shortNames"), ("kind", "listKind")


def condition(kind: str, holds: bool, reason: str, message: str) -> Object:
    return {"type": kind, "status": str(holds), "reason": reason, "message": message}


def with_conditions(status: Object, conditions: Iterable[Object], now: str) -> Object:
    """A new status. A condition keeps its time unless its truth changes."""
    by_type = {found["type"]: found for found in status.get("conditions") or ()}
    for wanted in conditions:
        old = by_type.get(wanted["type"], {})
        since = old.get("lastTransitionTime") if old.get("status") == wanted["status"] else now
        by_type[wanted["type"]] = wanted | {"lastTransitionTime": since}
    return status | {"conditions": list(by_type.values()) or None}


def approval_of(crd: Object) -> Object | None:
    """The condition, for a group that belongs to the Kubernetes project."""
    if not f".{crd['spec']['group']}".endswith(_PROTECTED):
        return None
    text, demand = annotations_of(crd).get(APPROVAL), f'protected groups must have approval annotation "{APPROVAL}"'
    if not text:
        state, why = "Missing", f"{demand}, see {_POLICY}"
    elif text.startswith("unapproved"):
        state, why = "Unapproved", f"not approved: {quote(text)}"
    elif _URL.fullmatch(text):
        state, why = "Approved", f"approved in {text}"
    else:
        state, why = "Invalid", f'{demand} with either a URL or a reason starting with "unapproved", see {_POLICY}'
    return condition("KubernetesAPIApprovalPolicyConformant", state == "Approved", f"{state}Annotation", why)


def wanted_status(definition: Definition, everyone: Iterable[Definition], now: str) -> Object:
    crd, names, accepted = definition.outline, definition.names, definition.holds("NamesAccepted")
    conditions = [approval] if (approval := approval_of(crd)) else []
    if names != definition.spec["names"]:
        group = [other.names for other in everyone if other.spec["group"] == definition.spec["group"]]
        names, verdict = _accept_names(definition.spec["names"], names, group)
        accepted = verdict["status"] == "True"
        conditions.append(verdict)
        if not accepted and not condition_of(crd, "Established"):
            conditions.append(condition("Established", False, "NotAccepted", "not all names are accepted"))
    if accepted and not definition.holds("Established"):
        conditions.append(
            condition("Established", True, "InitialNamesAccepted", "the initial names have been accepted")
        )
    return with_conditions(crd["status"], conditions, now) | {"acceptedNames": names}


def _accept_names(wanted: Object, held: Object, group: list[Object]) -> tuple[Object, Object]:
    """Each name that is free is taken. The condition tells of the last one that is not."""
    names, verdict = dict(wanted), condition("NamesAccepted", True, "NoConflicts", "no conflicts found")
    for keys in (_RESOURCE_NAMES, _KIND_NAMES):
        taken = {name for other in group for key in keys for name in _listed(other, key)}
        for key in keys:
            if clashes := [name for name in _listed(wanted, key) if name in taken and name not in _listed(held, key)]:
                message = aggregate(f"{quote(name)} is already in use" for name in clashes)
                verdict = condition("NamesAccepted", False, f"{key[0].upper()}{key[1:]}Conflict", message)
                del names[key]
                names |= {key: held[key]} if key in held else {}
    return names, verdict


def _listed(names: Object, key: str) -> list[str]:
    value = names.get(key) or []
    return value if isinstance(value, list) else [value]
