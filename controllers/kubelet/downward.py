"""The downward API: a pod's own fields and resources as text, for its variables and its files."""

import math
from fractions import Fraction

from ...registry.gocompat.text import quote
from ...registry.helpers.containers import all_containers
from ...registry.meta.objects import Object, dig
from ...registry.meta.quantity import Quantity
from ...registry.rest.informer import InformerFactory
from .sources import Lack

_BOUNDED_BY_THE_NODE = ("cpu", "memory", "ephemeral-storage")
_OLD_NAMES = {"spec.host": "spec.nodeName"}


def field_value(pod: Object, selector: Object) -> str:
    path, _, key = selector["fieldPath"].removesuffix("']").partition("['")
    found = dig(pod, *_OLD_NAMES.get(path, path).split("."))
    if key:
        return str((found or {}).get(key, ""))
    if isinstance(found, dict):
        return "\n".join(f"{name}={quote(value)}" for name, value in sorted(found.items()))
    return ",".join(entry["ip"] for entry in found) if isinstance(found, list) else found or ""


def resource_value(informer: InformerFactory, pod: Object, selector: Object, own_name: str = "") -> str:
    """In units of the divisor, rounded up."""
    name = selector.get("containerName") or own_name
    container = next((found for found in all_containers(pod["spec"]) if found["name"] == name), None)
    if container is None:
        raise Lack(f"container {name} not found")
    side, _, resource = selector["resource"].partition(".")
    amount = _amount(container, "resources", side, resource)
    if not amount and side == "limits" and resource in _BOUNDED_BY_THE_NODE:
        node = informer("nodes").get("", pod["spec"]["nodeName"])
        amount = _amount(pod, "spec", "resources", side, resource) or _amount(node, "status", "allocatable", resource)
    return str(math.ceil(amount / (_amount(selector, "divisor") or 1)))


def _amount(holder: Object | None, *path: str) -> Fraction:
    return Quantity.parse(dig(holder, *path) or "0").exact
