"""When two pod templates are the same revision."""

from typing import Any

from ....registry.meta.objects import Object, labels_of
from ....registry.meta.quantity import Quantity
from ....registry.schema.node import Node
from ....registry.schema.table import Table

HASH_LABEL = "pod-template-hash"


def unhashed(template: Object) -> Object:
    labels = {key: value for key, value in labels_of(template).items() if key != HASH_LABEL}
    return template | {"metadata": template["metadata"] | {"labels": labels}}


def are_alike(one: Object, other: Object, table: Table) -> bool:
    """Whatever their hash labels, and however a quantity is spelled: 1Gi is 1073741824."""
    return _equal(table.named("io.k8s.api.core.v1.PodTemplateSpec"), unhashed(one), unhashed(other))


def _equal(node: Node, one: Any, other: Any) -> bool:
    if one == other or one is None or other is None:
        return bool(one == other)
    match node.kind:
        case "struct":
            return one.keys() == other.keys() and all(
                _equal(node.fields[key].node, one[key], other[key]) for key in one
            )
        case "map" if item := node.item:
            return one.keys() == other.keys() and all(_equal(item, one[key], other[key]) for key in one)
        case "list" if item := node.item:
            return len(one) == len(other) and all(_equal(item, *pair) for pair in zip(one, other, strict=True))
    return node.kind == "quantity" and Quantity.parse(one).nanos == Quantity.parse(other).nanos
