"""Which nodes can reach the devices of a slice: it says so for all of them, or each device for itself."""

from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import formatted
from ...schema.go_structs import go_struct
from ..podspec.node_selector import validate_node_selector

PER_DEVICE = "perDeviceNodeSelection"
_PLACES = ("nodeName", "nodeSelector", "allNodes")
_ONE_PLACE = f"exactly one of `nodeName`, `nodeSelector`, `allNodes`, `{PER_DEVICE}` is required"
_IF_PER_DEVICE = f"`{PER_DEVICE}` is set to true in the ResourceSlice spec"
_ONE_OF_DEVICE = f"exactly one of `nodeName`, `nodeSelector`, or `allNodes` is required when {_IF_PER_DEVICE}"


def validate_slice_place(spec: Object, path: Path) -> Errors:
    yield from _validate_nodes(spec, path, "must be either unset or set to a non-empty string")
    if (selector := spec.get("nodeSelector")) and len((terms := selector["nodeSelectorTerms"]) or ()) != 1:
        shown = terms and [go_struct("core.v1.NodeSelectorTerm", term) for term in terms]
        yield invalid(path / "nodeSelector" / "nodeSelectorTerms", shown, "must have exactly one node selector term")
    yield from _validate_choice(spec, path, _ONE_PLACE, ", but multiple fields are set")


def validate_device_place(device: Object, path: Path, spec: Object) -> Errors:
    if spec.get(PER_DEVICE):
        yield from _validate_nodes(device, path, "must not be empty")
        yield from _validate_choice(device, path, _ONE_OF_DEVICE, "")
    elif any(name in device for name in _PLACES):
        yield invalid(path, None, f"`nodeName`, `nodeSelector` and `allNodes` can only be set if {_IF_PER_DEVICE}")


def _validate_nodes(holder: Object, path: Path, if_empty: str) -> Errors:
    if name := holder.get("nodeName"):
        yield from formatted(name, path / "nodeName", names.dns_subdomain)
    elif name == "":
        yield invalid(path / "nodeName", "", if_empty)
    if selector := holder.get("nodeSelector"):
        yield from validate_node_selector(selector, path / "nodeSelector")


def _validate_choice(holder: Object, path: Path, rule: str, if_several: str) -> Errors:
    for name in ("allNodes", PER_DEVICE):
        if holder.get(name) is False:
            yield invalid(path / name, False, "must be either unset or set to true")
    given = [f"`{name}`" for name in (*_PLACES, PER_DEVICE) if holder.get(name)]
    if not given:
        yield required(path, rule)
    elif len(given) > 1:
        yield invalid(path, "{" + ", ".join(given) + "}", rule + if_several)
