"""Ways to look at what a controller wrote, without what each cluster is free to choose."""

from ._workload import CORE, items


def read(api, path):
    """None if it is not there."""
    with api.unrecorded():
        reply = api.get(path)
    return reply.body if reply.code == 200 else None


def content(obj):
    """With the names of its managers in place of its identity and bookkeeping."""
    if obj is None:
        return None
    meta = obj["metadata"]
    kept = {
        key: meta[key]
        for key in ("generateName", "labels", "annotations", "finalizers", "ownerReferences")
        if key in meta
    }
    managers = sorted(
        f"{e['manager']} {e['operation']} {e.get('subresource', '')}" for e in meta.get("managedFields", ())
    )
    return obj | {"metadata": kept | {"managers": managers, "leaving": "deletionTimestamp" in meta}}


def events(api, kind, path=f"{CORE}/events"):
    about = (event for event in items(api, path) if event["involvedObject"]["kind"] == kind)
    return sorted({f"{e['source'].get('component')} {e['type']} {e['reason']}: {e['message']}" for e in about})
