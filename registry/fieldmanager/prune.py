"""Dropping what an applier stated last time, states no longer, and nobody else owns."""

from ..meta.objects import Object
from .entries import Owner, Owners, VersionedSet
from .fieldset import Tree, difference, intersection, union
from .typed.fields import stated_fields, with_declared_parents
from .typed.remove import without
from .versions import Versions


def prune(versions: Versions, merged: Object, owners: Owners, applier: Owner, last: VersionedSet) -> Object:
    """`owners` has the applier's new set already, and `last` is the one before."""
    if _nothing_released(versions, owners, applier, last):
        return merged
    merged = versions.convert(merged, last.api_version)
    released = with_declared_parents(versions.layout(last.api_version), last.fields)
    survivors = _without(versions, merged, released)
    whole = merged
    for api_version, owned in _owned_by_version(owners, first=last.api_version).items():
        whole, survivors = versions.convert(whole, api_version), versions.convert(survivors, api_version)
        wanted = union(_fields(versions, survivors), with_declared_parents(versions.layout(api_version), owned))
        survivors = _without(versions, whole, difference(_fields(versions, whole), wanted))
    # Only what the applier had may go. Fields without any owner, such as defaults, go only with their parent.
    lost = difference(_fields(versions, merged), _fields(versions, versions.convert(survivors, last.api_version)))
    return versions.convert(_without(versions, merged, intersection(lost, released)), versions.api_version)


def _nothing_released(versions: Versions, owners: Owners, applier: Owner, last: VersionedSet) -> bool:
    one_version = all(held.api_version == versions.api_version for held in (last, *owners.values()))
    return not last.fields or (one_version and not difference(last.fields, owners[applier].fields))


def _owned_by_version(owners: Owners, first: str) -> dict[str, Tree]:
    owned: dict[str, Tree] = {}
    for held in sorted(owners.values(), key=lambda held: held.api_version != first):
        owned[held.api_version] = union(owned.get(held.api_version, {}), held.fields)
    return owned


def _fields(versions: Versions, obj: Object) -> Tree:
    layout = versions.layout(obj["apiVersion"])
    return with_declared_parents(layout, stated_fields(layout, obj))


def _without(versions: Versions, obj: Object, fields: Tree) -> Object:
    rest = without(versions.layout(obj["apiVersion"]), obj, fields, versions.keeps_emptied) or {}
    return rest | {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
