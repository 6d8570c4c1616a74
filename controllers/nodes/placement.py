"""Which nodes a pod may be on, by their labels and taints."""

from collections.abc import Iterable

from ...registry.meta.objects import Object, condition_of, dig, labels_of
from ...registry.meta.selectors import Requirement

OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"

_OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "exists", "DoesNotExist": "!", "Gt": ">", "Lt": "<"}
_BARRING = ("NoSchedule", "NoExecute")


def is_node_ready(node: Object) -> bool:
    return (condition_of(node, "Ready") or {}).get("status") == "True"


def is_simulated(node: Object) -> bool:
    return bool(dig(node, "status", "nodeInfo", "osImage") == "kubesim")


def selects_node(spec: Object, node: Object) -> bool:
    """By a pod's nodeSelector and its required node affinity."""
    if "nodeSelector" in spec and not spec["nodeSelector"].items() <= labels_of(node).items():
        return False
    required = dig(spec, "affinity", "nodeAffinity", REQUIRED)
    return required is None or matches_any_term(required, node)


def matches_any_term(selector: Object, node: Object) -> bool:
    return any(matches_term(term, node) for term in selector.get("nodeSelectorTerms") or ())


def matches_term(term: Object, node: Object) -> bool:
    """A term that asks for nothing matches no node."""
    checks = [(rule, labels_of(node).get(rule["key"])) for rule in term.get("matchExpressions", ())]
    checks += [(rule, node["metadata"]["name"]) for rule in term.get("matchFields", ())]
    return bool(checks) and all(_holds(rule, value) for rule, value in checks)


def _holds(rule: Object, value: str | None) -> bool:
    try:
        return Requirement(rule["key"], _OPERATORS[rule["operator"]], tuple(rule.get("values", ()))).holds(value)
    except ValueError:  # validation lets Gt and Lt have a value that is no number
        return False


def tolerates(toleration: Object, taint: Object) -> bool:
    return (
        toleration.get("effect", taint["effect"]) == taint["effect"]
        and toleration.get("key", taint["key"]) == taint["key"]
        and (toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value"))
    )


def untolerated(spec: Object, taints: Iterable[Object], effects: tuple[str, ...] = _BARRING) -> list[Object]:
    return [
        taint
        for taint in taints
        if taint["effect"] in effects and not any(tolerates(found, taint) for found in spec.get("tolerations", ()))
    ]


def taints_of(node: Object) -> list[Object]:
    return node["spec"].get("taints") or []
