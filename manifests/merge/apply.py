"""Client-side apply of whole objects."""

import orjson

from ...registry.fieldmanager.stages.last_applied import LAST_APPLIED, last_applied_text, with_annotations
from ...registry.meta.objects import Object, clone, dig
from ...registry.patch.errors import PatchError
from ...registry.schema.table import kind_node
from ..errors import ManifestError
from .conflicts import conflicts, describe
from .elements import Element
from .strategies import visit

# kubectl has no Go types for these groups, so it patches them as it does custom resources.
_UNTYPED_GROUPS = ("apiextensions.k8s.io/", "apiregistration.k8s.io/")


class MergeError(ManifestError):
    """Inputs that cannot be merged."""


def client_side_apply(local: Object, remote: Object | None) -> Object:
    """The object that `kubectl apply` would leave, with its last-applied annotation. Raises MergeError."""
    if remote is None:
        return clone(_recording(_as_sent(local, {})))
    return _merged(_tree(recorded_in(remote), _recording(_as_sent(local, remote)), remote))


def merge_objects(recorded: Object, local: Object, remote: Object) -> Object:
    """The last-applied annotation is brought up to date if remote has one, and is never added. Raises MergeError."""
    local = _as_sent(local, remote)
    if dig(remote, "metadata", "annotations", LAST_APPLIED):
        local = _recording(local)
    merged = _merged(_tree(recorded, local, remote))
    if not merged["metadata"]["annotations"]:
        del merged["metadata"]["annotations"]
    if not merged["metadata"]:
        del merged["metadata"]
    return merged


def find_conflicts(recorded: Object, local: Object, remote: Object) -> list[str]:
    """A line for each field that was changed or removed since it was recorded. Raises MergeError."""
    try:
        return [describe(conflict) for conflict in conflicts(_tree(recorded, local, remote))]
    except PatchError as error:
        raise MergeError(str(error)) from error


def recorded_in(remote: Object) -> Object:
    """What the last client-side apply sent; nothing, if there was none."""
    try:
        recorded = orjson.loads(dig(remote, "metadata", "annotations", LAST_APPLIED) or "{}")
    except orjson.JSONDecodeError as error:
        raise MergeError(f"the annotation {LAST_APPLIED} is not JSON: {error}") from error
    if not isinstance(recorded, dict):
        raise MergeError(f"the annotation {LAST_APPLIED} does not hold an object")
    return recorded


def _as_sent(local: Object, remote: Object) -> Object:
    """kubectl always names the namespace and has annotations, so neither is dropped for being absent from a file."""
    metadata = local.get("metadata") or {}
    annotations = dig(metadata, "annotations") or {}
    if not isinstance(metadata, dict) or not isinstance(annotations, dict):
        raise MergeError("metadata and its annotations must be objects")
    if not metadata.get("namespace") and (namespace := dig(remote, "metadata", "namespace")):
        local = {**local, "metadata": {**metadata, "namespace": namespace}}
    return with_annotations(local, annotations)


def _recording(local: Object) -> Object:
    return with_annotations(local, local["metadata"]["annotations"] | {LAST_APPLIED: last_applied_text(local)})


def _tree(recorded: Object, local: Object, remote: Object) -> Element:
    api_version, kind = str(local.get("apiVersion")), str(local.get("kind"))
    if (remote.get("apiVersion"), remote.get("kind")) != (api_version, kind):
        raise MergeError(f"local is a {api_version} {kind}, remote a {remote.get('apiVersion')} {remote.get('kind')}")
    if recorded.get("kind", kind) != kind:
        raise MergeError(f"local is a {kind}, recorded a {recorded['kind']}")
    node = None if api_version.startswith(_UNTYPED_GROUPS) else kind_node(api_version, kind)
    return Element("", recorded, local, remote, node)


def _merged(tree: Element) -> Object:
    try:
        merged: Object = clone(visit(tree))
    except PatchError as error:
        raise MergeError(str(error)) from error
    return merged
