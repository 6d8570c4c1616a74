"""Where a pod wants to run: affinity to nodes and to other pods, and topology spread."""

from collections import Counter
from collections.abc import Iterator

from ...meta import names
from ...meta.field import Errors, Path, duplicate, forbidden, invalid
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object, dig
from ...meta.rules import each, formatted, one_of, present
from ...versions.features import Features
from .fields import Rule, in_format, list_of, struct
from .node_selector import validate_node_selector, validate_term

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
POD_AFFINITIES = ("podAffinity", "podAntiAffinity")

_MERGES_SPREAD = "MatchLabelKeysInPodTopologySpreadSelectorMerge"
_KEY_OPERATORS = {"matchLabelKeys": "In", "mismatchLabelKeys": "NotIn"}


def pod_affinity_terms(spec: Object, path: Path) -> Iterator[tuple[Object, Path]]:
    for kind in POD_AFFINITIES:
        if affinity := dig(spec, "affinity", kind):
            at = path / "affinity" / kind
            for index, term in enumerate(affinity.get(REQUIRED, ())):
                yield term, (at / REQUIRED)[index]
            for index, weighted in enumerate(affinity.get(PREFERRED, ())):
                yield weighted["podAffinityTerm"], (at / PREFERRED)[index] / "podAffinityTerm"


def merge_label_keys(spec: Object, labels: dict[str, str], features: Features) -> None:
    """A new pod's own labels go into the selectors that name their keys."""
    terms = [term for term, _ in pod_affinity_terms(spec, Path())]
    if features.on(_MERGES_SPREAD):
        terms += spec.get("topologySpreadConstraints", ())
    for term in terms:
        added = [
            {"key": key, "operator": operator, "values": [labels[key]]}
            for field, operator in _KEY_OPERATORS.items()
            for key in term.get(field, ())
            if key in labels
        ]
        if added and "labelSelector" in term:
            term["labelSelector"].setdefault("matchExpressions", []).extend(added)


def _weighted(field: str, rule: Rule) -> Rule:
    def validate(weighted: Object, path: Path) -> Errors:
        if not 1 <= weighted["weight"] <= 100:
            yield invalid(path / "weight", weighted["weight"], "must be in the range 1-100")
        yield from rule(weighted[field], path / field)

    return list_of(validate)


def _validate_preference(term: Object, path: Path) -> Errors:
    return validate_term(term, path, any_values=True)


def _validate_pod_term(term: Object, path: Path) -> Errors:
    for name in ("labelSelector", "namespaceSelector"):
        yield from validate_label_selector(term.get(name), path / name)
    for namespace in term.get("namespaces", ()):
        yield from formatted(namespace, path / "namespace", names.dns_label)
    yield from _validate_label_keys(term, path)
    yield from present(term["topologyKey"], path / "topologyKey", "can not be empty")
    yield from formatted(term["topologyKey"], path / "topologyKey", names.qualified_name)


def _validate_label_keys(term: Object, path: Path) -> Errors:
    selector, matching = term.get("labelSelector"), term.get("matchLabelKeys", ())
    for field in _KEY_OPERATORS:
        if selector is not None:
            yield from each(term.get(field), path / field, in_format(names.qualified_name))
        elif term.get(field):
            yield forbidden(path / field, "must not be specified when labelSelector is not set")
    # Merging has put each key in the selector once, so it is the second mention that is a fault.
    positions, seen = {key: index for index, key in enumerate(matching)}, set(dig(selector, "matchLabels") or ())
    for requirement in dig(selector, "matchExpressions") or ():
        if (key := requirement["key"]) in positions and key in seen:
            yield invalid(path[positions[key]], key, "exists in both matchLabelKeys and labelSelector")
        seen.add(key)
    mismatching = set(term.get("mismatchLabelKeys", ()))
    for index, key in enumerate(matching):
        if key in mismatching:
            yield invalid((path / "matchLabelKeys")[index], key, "exists in both matchLabelKeys and mismatchLabelKeys")


def _validate_unmerged_keys(constraint: Object, path: Path) -> Errors:
    selector, keys, path = (
        constraint.get("labelSelector"),
        constraint.get("matchLabelKeys", ()),
        path / "matchLabelKeys",
    )
    if keys and selector is None:
        yield forbidden(path, "must not be specified when labelSelector is not set")
    taken = {*(dig(selector, "matchLabels") or ()), *(each["key"] for each in dig(selector, "matchExpressions") or ())}
    for index, key in enumerate(keys):
        yield from formatted(key, path[index], names.qualified_name)
        if key in taken:
            yield invalid(path[index], key, "exists in both matchLabelKeys and labelSelector")


def validate_spread(constraints: list[Object], path: Path, old: list[Object], features: Features) -> Errors:
    rules = (_validate_label_keys, _validate_unmerged_keys)
    keys_rule, other_rule = rules if features.on(_MERGES_SPREAD) else rules[::-1]
    if any(any(keys_rule(constraint, path)) for constraint in old):  # it was written with the gate the other way
        keys_rule = other_rule
    to_come = Counter((constraint["topologyKey"], constraint["whenUnsatisfiable"]) for constraint in constraints)
    for index, constraint in enumerate(constraints):
        at, key, action = path[index], constraint["topologyKey"], constraint["whenUnsatisfiable"]
        yield from _positive(constraint["maxSkew"], at / "maxSkew")
        yield from present(key, at / "topologyKey", "can not be empty")
        yield from one_of(action, at / "whenUnsatisfiable", ("DoNotSchedule", "ScheduleAnyway"))
        to_come[key, action] -= 1
        if to_come[key, action]:
            yield duplicate(at / "{topologyKey, whenUnsatisfiable}", f"{{{key}, {action}}}")
        if (domains := constraint.get("minDomains")) is not None:
            yield from _positive(domains, at / "minDomains")
            if action != "DoNotSchedule":
                why = f"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}"
                yield invalid(at / "minDomains", domains, why)
        for name in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            yield from one_of(constraint.get(name), at / name, ("Honor", "Ignore"))
        yield from keys_rule(constraint, at)
        yield from validate_label_selector(constraint.get("labelSelector"), at / "labelSelector")


def _positive(number: int, path: Path) -> Errors:
    if number <= 0:
        yield invalid(path, number, "must be greater than zero")


_to_pods = struct(
    **{REQUIRED: list_of(_validate_pod_term), PREFERRED: _weighted("podAffinityTerm", _validate_pod_term)}
)
_to_nodes = struct(**{REQUIRED: validate_node_selector, PREFERRED: _weighted("preference", _validate_preference)})
validate_affinity = struct(nodeAffinity=_to_nodes, podAffinity=_to_pods, podAntiAffinity=_to_pods)
