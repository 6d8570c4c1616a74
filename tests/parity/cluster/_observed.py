"""Summaries of what controllers write, without the names and times that differ from run to run."""

import re

from ._workload import CORE, items, settled, status

_SUFFIX = re.compile(r"(?<=-)[bcdfghjklmnpqrstvwxz2456789]{5}\b")


def unnamed(text):
    """Without the random ends of generated names."""
    return _SUFFIX.sub("*", text)


def events(api, kind):
    found = (event for event in items(api, f"{CORE}/events") if event["involvedObject"]["kind"] == kind)
    return sorted({f"{e['type']} {e['reason']} from {e['reportingComponent']}: {unnamed(e['message'])}" for e in found})


def messages(api, path):
    with api.unrecorded():
        conditions = api.get(path)["status"].get("conditions") or []
    return sorted(f"{c['type']}={c['status']} {c.get('reason')}: {unnamed(c.get('message', ''))}" for c in conditions)


def made(api, path):
    """What a controller chose about each object that it made, and who owns which fields."""

    def summary(obj):
        meta = obj["metadata"]
        spec = {
            key: value for key, value in obj.get("spec", {}).items() if key not in ("volumes", "containers", "template")
        }
        return {
            "name": meta.get("generateName") or meta["name"],
            **{key: meta.get(key) for key in ("labels", "annotations", "finalizers")},
            "owners": [{**owner, "uid": None} for owner in meta.get("ownerReferences", [])],
            "managers": sorted({e["manager"] for e in meta["managedFields"]} - {"parity", "kubelet"}),
            "spec": spec,
            "revision": obj.get("revision"),
        }

    return sorted(map(summary, items(api, path)), key=str)


def reaches(api, path, summary=None, **wanted):
    """Record the status, and `summary`, once the status has these values. For `conditions`, give the start of one."""

    def done():
        found = status(api, path)
        return all(
            any(held.startswith(value) for held in found[key]) if key == "conditions" else found.get(key, 0) == value
            for key, value in wanted.items()
        )

    settled(api, path, done, lambda: [status(api, path), summary() if summary else None])
