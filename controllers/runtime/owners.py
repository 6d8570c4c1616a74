"""Who controls what."""

from collections.abc import Hashable, Iterable

from ...registry.meta.objects import Object, controller_of


def owner_reference(owner: Object) -> Object:
    identity = {name: owner["metadata"][name] for name in ("name", "uid")}
    kind = {"apiVersion": owner["apiVersion"], "kind": owner["kind"]}
    return kind | identity | {"controller": True, "blockOwnerDeletion": True}


def by_controller(obj: Object) -> Iterable[Hashable]:
    """An index by the controller's uid. Objects that have none are under `orphans_in(namespace)`."""
    owner = controller_of(obj)
    return (owner["uid"] if owner else orphans_in(obj["metadata"].get("namespace", "")),)


def orphans_in(namespace: str) -> Hashable:
    return ("orphans", namespace)


def is_leaving(obj: Object) -> bool:
    return "deletionTimestamp" in obj["metadata"]
