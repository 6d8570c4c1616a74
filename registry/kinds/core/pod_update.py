"""The little that an update may change in a Pod's spec."""

from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object, dig, same
from ...meta.rules import in_range
from ...schema.go_structs import difference, go_struct
from ..podspec.affinity import REQUIRED
from ..podspec.container_rules import validate_image_padding
from ..podspec.fields import require
from ..podspec.tolerations import validate_tolerations
from .pod_rules import SPEC, equivalent

_DEADLINE = "activeDeadlineSeconds"
_WITH_IMAGES = ("containers", "initContainers")
_ONLY_THESE = (
    "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"
    "`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"
    "`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
)


def validate_spec_update(spec: Object, old: Object) -> Errors:
    for field in _WITH_IMAGES:
        containers = spec.get(field) or ()
        if len(containers) != len(old.get(field, ())):
            yield forbidden(SPEC / field, "pod updates may not add or remove containers")
            return
        for index, container in enumerate(containers):
            yield from require(container, (SPEC / field)[index], "image")
            yield from validate_image_padding(container, (SPEC / field)[index])
    deadline, at = spec.get(_DEADLINE), SPEC / _DEADLINE
    if deadline is None:
        if _DEADLINE in old:
            yield invalid(at, None, "must not update from a positive integer to nil value")
    elif not 0 <= deadline <= old.get(_DEADLINE, 2**31 - 1):
        yield from in_range(deadline, at, 0, 2**31 - 1) or [
            invalid(at, deadline, "must be less than or equal to previous value")
        ]
        return
    yield from _validate_tolerations(spec.get("tolerations", []), old.get("tolerations", []))
    yield from _validate_gates(spec.get("schedulingGates", []), old.get("schedulingGates", []))
    if gated := "schedulingGates" in old:
        yield from _validate_narrowing(spec, old)
    rest = _undo_allowed_changes(spec, old, gated)
    if not equivalent(rest, old):
        changes = difference(go_struct("core.v1.PodSpec", old), go_struct("core.v1.PodSpec", rest))
        yield forbidden(SPEC, f"{_ONLY_THESE}\n{changes}")


def _undo_allowed_changes(spec: Object, old: Object, gated: bool) -> Object:
    rest = _restored(spec, old, _DEADLINE, "tolerations", "schedulingGates")
    for field in rest.keys() & old.keys() & set(_WITH_IMAGES):
        rest[field] = [_restored(new, before, "image") for new, before in zip(spec[field], old[field], strict=True)]
    if gated:
        rest = _restored(rest, old, "nodeSelector", "affinity")
        affinity = _restored(spec.get("affinity", {}), old.get("affinity", {}), "nodeAffinity")
        if affinity or "affinity" in old:
            rest["affinity"] = affinity
    return rest


def _restored(holder: Object, old: Object, *names: str) -> Object:
    return _without(holder, *names) | {name: old[name] for name in names if name in old}


def _without(holder: Object, *names: str) -> Object:
    return {name: value for name, value in holder.items() if name not in names}


def _validate_tolerations(tolerations: list[Object], old: list[Object]) -> Errors:
    kept, needed = (
        {frozenset(_without(toleration, "tolerationSeconds").items()) for toleration in side}
        for side in (tolerations, old)
    )
    if needed <= kept:
        yield from validate_tolerations(tolerations, SPEC / "tolerations")
    else:
        yield forbidden(SPEC / "tolerations", "existing toleration can not be modified except its tolerationSeconds")


def _validate_gates(gates: list[Object], old: list[Object]) -> Errors:
    known = {gate["name"] for gate in old}
    for name, index in {gate["name"]: index for index, gate in enumerate(gates)}.items():
        if name not in known:
            why = f"only deletion is allowed, but found new scheduling gate '{name}'"
            yield forbidden((SPEC / "schedulingGates")[index] / "name", why)


def _validate_narrowing(spec: Object, old: Object) -> Errors:
    """While a pod is gated, its choice of nodes may shrink."""
    if not old.get("nodeSelector", {}).items() <= spec.get("nodeSelector", {}).items():
        why = "only additions to spec.nodeSelector are allowed (no mutations or deletions)"
        yield invalid(SPEC / "nodeSelector", spec.get("nodeSelector"), why)
    steps = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
    terms, old_terms, path = dig(spec, *steps), dig(old, *steps), Path("spec", *steps)
    if not old_terms:
        return
    shown = terms and [go_struct("core.v1.NodeSelectorTerm", term) for term in terms]
    if len(terms or ()) != len(old_terms):
        yield invalid(path, shown, "no additions/deletions to non-empty NodeSelectorTerms list are allowed")
        return
    for index, (term, old_term) in enumerate(zip(terms, old_terms, strict=True)):
        extends = all(same(term.get(field, [])[: len(items)], items) for field, items in old_term.items())
        if not extends or (term and not old_term):  # an empty term matches no node, so adding to it widens
            yield invalid(path[index], shown[index], "only additions are allowed (no mutations or deletions)")
