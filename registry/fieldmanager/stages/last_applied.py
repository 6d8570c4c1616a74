"""Letting kubectl move between client-side and server-side apply, through its last-applied annotation."""

from typing import Any

import orjson

from ...gocompat.text import byte_length, dump_json
from ...meta.objects import Object, dig
from ..conflicts import Conflicts
from ..fieldset import Tree, difference
from ..typed.check import mismatch
from ..typed.compare import compare
from ..typed.fields import stated_fields
from ..write import Outcome, Proceed, Write

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_KUBECTL = "kubectl"
_MAX_ANNOTATION_BYTES = 256 * 1024


def refresh_last_applied(write: Write, proceed: Proceed) -> Outcome:
    """Keep an existing annotation true, so that a later client-side apply knows what to delete."""
    outcome = proceed(write)
    if not (write.owner.manager == _KUBECTL and _recorded(outcome.obj)):
        return outcome
    annotations = _annotations(outcome.obj) | {LAST_APPLIED: last_applied_text(write.sent)}
    if sum(byte_length(key) + byte_length(value) for key, value in annotations.items()) > _MAX_ANNOTATION_BYTES:
        del annotations[LAST_APPLIED]
    return Outcome(with_annotations(outcome.obj, annotations), outcome.owners)


def take_over_last_applied(write: Write, proceed: Proceed) -> Outcome:
    """Fields that still are as a client-side apply left them are kubectl's own, and no conflict."""
    try:
        return proceed(write)
    except Conflicts as conflicts:
        if write.owner.manager != _KUBECTL:
            raise
        own = _unchanged_since_recorded(write)
        others = {owner: rest for owner, fields in conflicts.contested.items() if (rest := difference(fields, own))}
        if others:
            raise Conflicts(others) from None
    return proceed(write._replace(force=True))


def last_applied_text(obj: Object) -> str:
    """The annotation's value for a manifest, which never contains the annotation itself."""
    if dig(obj, "metadata", "annotations") is not None:
        obj = with_annotations(obj, _annotations(obj))
    elif "annotations" in (obj.get("metadata") or ()):
        obj = {**obj, "metadata": {key: value for key, value in obj["metadata"].items() if key != "annotations"}}
    return dump_json(obj, sort_keys=True).decode() + "\n"


def with_annotations(obj: Object, annotations: dict[str, str]) -> Object:
    return {**obj, "metadata": {**(obj.get("metadata") or {}), "annotations": annotations}}


def _annotations(obj: Object) -> dict[str, str]:
    return {key: value or "" for key, value in obj["metadata"]["annotations"].items() if key != LAST_APPLIED}


def _recorded(obj: Object) -> Any:
    return dig(obj, "metadata", "annotations", LAST_APPLIED)


def _unchanged_since_recorded(write: Write) -> Tree:
    try:
        recorded = orjson.loads(_recorded(write.live) or "")
    except orjson.JSONDecodeError:
        return {}
    layout = write.versions.layout()
    same_type = all(dig(recorded, key) == write.live[key] for key in ("apiVersion", "kind"))
    if not same_type or mismatch(layout, recorded) or mismatch(layout, write.live):
        return {}
    changes = compare(layout, recorded, write.live)
    return difference(difference(stated_fields(layout, recorded), changes.written), changes.removed)
