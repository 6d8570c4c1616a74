"""An object as a flat table of its fields, without what differs between any two runs."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...registry.gocompat.text import dump_json
from ...registry.meta.objects import Object

Path = tuple[str, ...]

# Wherever they stand: what the cluster counts or hands out, and what a restart leaves in a pod's status.
_INCIDENTAL = {
    *("resourceVersion", "generation", "managedFields"),
    *("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"),
    *("clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort", "loadBalancer"),
    *("podIP", "podIPs", "hostIP", "hostIPs", "nodeName", "containerID", "restartCount", "lastState"),
}
_LIST_KEYS = {"conditions": "type", "ownerReferences": "name"}  # their order means nothing
_UID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?")
_UNIX_TIME = re.compile(r"\b(\d{10})(\d{3}){0,3}(\.\d+)?\b")
_TOKEN_VOLUME = re.compile(r"(?<=kube-api-access-)\w{5}")
_YEAR = 366 * 86400


class Mask:
    def __init__(self, stand_ins: Mapping[str, str], now: float) -> None:
        """`stand_ins` are for the names and addresses that this cluster has made up."""
        self._stand_ins, self._now = stand_ins, now
        words = "|".join(map(re.escape, sorted(stand_ins, key=len, reverse=True)))
        self._made_up = re.compile(rf"(?<![a-z0-9])({words})(?![a-z0-9])" if words else "(?!)")

    def text(self, text: str) -> str:
        text = self._made_up.sub(lambda found: self._stand_ins[found[0]], text)
        text = _TIME.sub("<time>", _UID.sub("<uid>", _TOKEN_VOLUME.sub("*", text)))
        return _UNIX_TIME.sub(lambda found: "<time>" if abs(int(found[1]) - self._now) < _YEAR else found[0], text)

    def fields(self, obj: Object) -> Iterator[tuple[Path, str]]:
        return self._leaves(obj, (), obj["metadata"].get("generation"))

    def _leaves(self, value: Any, path: Path, generation: int | None) -> Iterator[tuple[Path, str]]:
        if isinstance(value, dict | list):
            for step, child in self._children(value, path[-1] if path else ""):
                yield from self._leaves(child, (*path, step), generation)
        elif path[-1] == "observedGeneration":
            yield path, "current" if value == generation else "outdated"
        else:
            yield path, self.text(dump_json(value).decode())

    def _children(self, value: Object | list[Any], name: str) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict):
            return ((self.text(key), child) for key, child in value.items() if key not in _INCIDENTAL)
        if (key := _LIST_KEYS.get(name)) and all(isinstance(item, dict) and key in item for item in value):
            return ((self.text(str(item[key])), item) for item in value)
        items = sorted(value, key=str) if name == "finalizers" else value
        return ((str(index), item) for index, item in enumerate(items))
