"""Node selectors, and the node labels that are deprecated."""

from collections.abc import Iterator

from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.metadata import validate_label_requirement
from ...meta.objects import Object
from ...meta.rules import each, formatted, present
from .fields import in_format

DEPRECATED_NODE_LABELS = {
    "beta.kubernetes.io/arch": 'deprecated since v1.14; use "kubernetes.io/arch" instead',
    "beta.kubernetes.io/os": 'deprecated since v1.14; use "kubernetes.io/os" instead',
    "failure-domain.beta.kubernetes.io/region": 'deprecated since v1.17; use "topology.kubernetes.io/region" instead',
    "failure-domain.beta.kubernetes.io/zone": 'deprecated since v1.17; use "topology.kubernetes.io/zone" instead',
    "beta.kubernetes.io/instance-type": 'deprecated since v1.17; use "node.kubernetes.io/instance-type" instead',
    "app.kubernetes.io/created-by": "deprecated since v1.9",
    "scheduler.alpha.kubernetes.io/preferAvoidPods": "deprecated since v1.22; use Taints and Tolerations instead",
    "node-role.kubernetes.io/master": 'use "node-role.kubernetes.io/control-plane" instead',
}


def validate_node_selector(selector: Object, path: Path) -> Errors:
    terms, at = selector.get("nodeSelectorTerms"), path / "nodeSelectorTerms"
    yield from present(terms, at, "must have at least one node selector term")
    yield from each(terms, at, validate_term)


def validate_term(term: Object, path: Path, *, any_values: bool = False) -> Errors:
    for index, requirement in enumerate(term.get("matchExpressions", ())):
        at, values = (path / "matchExpressions")[index], requirement.get("values", [])
        if requirement["operator"] in ("Gt", "Lt"):
            if len(values) != 1:
                yield required(at / "values", "must be specified single value when `operator` is 'Lt' or 'Gt'")
            yield from formatted(requirement["key"], at / "key", names.qualified_name)
        else:
            yield from validate_label_requirement(requirement | {"values": [""] * len(values)}, at)
        if not any_values:
            yield from each(values, at / "values", in_format(names.label_value))
    yield from each(term.get("matchFields"), path / "matchFields", _validate_field_requirement)


def _validate_field_requirement(requirement: Object, path: Path) -> Errors:
    values = requirement.get("values", [])
    if requirement["operator"] not in ("In", "NotIn"):
        yield invalid(path / "operator", requirement["operator"], "not a valid selector operator")
    elif len(values) != 1:
        why = "must be only one value when `operator` is 'In' or 'NotIn' for node field selector"
        yield required(path / "values", why)
    if requirement["key"] == "metadata.name":
        yield from each(values, path / "values", in_format(names.dns_subdomain))
    else:
        yield invalid(path / "key", requirement["key"], "not a valid field selector key")


def node_selector_warnings(selector: Object, path: Path) -> Iterator[str]:
    for index, term in enumerate(selector.get("nodeSelectorTerms") or ()):
        yield from term_warnings(term, (path / "nodeSelectorTerms")[index])


def term_warnings(term: Object, path: Path) -> Iterator[str]:
    for index, requirement in enumerate(term.get("matchExpressions", ())):
        at = (path / "matchExpressions")[index]
        yield from label_warnings(requirement["key"], at / "key")
        for position, value in enumerate(requirement.get("values", ())):
            for fault in names.label_value(value):
                yield f"{(at / 'values')[position]}: {value} is invalid, {fault}"


def label_warnings(key: str, path: Path) -> Iterator[str]:
    if key in DEPRECATED_NODE_LABELS:
        yield f"{path}: {key} is {DEPRECATED_NODE_LABELS[key]}"
