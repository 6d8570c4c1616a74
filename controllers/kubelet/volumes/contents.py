"""The files of a volume that shows objects: a ConfigMap, a Secret, the pod itself, a token, or several of them."""

from collections.abc import Iterator, Mapping

from ....registry.meta.objects import Object, dig
from ....registry.rest.informer import InformerFactory
from ..downward import field_value, resource_value
from ..needs import ROOT_CA
from ..sources import Source, name_in, projections_of, reference_in
from .atomic_writer import File, Payload
from .tokens import Wanted

_FIELDS = ("configMap", "secret", "downwardAPI", "projected")
_GROUP_MAY_READ = 0o440
_Item = tuple[Object, bytes]  # what has its `path` and perhaps its `mode`, and the content


def shows_objects(volume: Object) -> bool:
    return any(field in volume for field in _FIELDS)


def has_fs_group(pod: Object) -> bool:
    return dig(pod, "spec", "securityContext", "fsGroup") is not None


def tokens_in(volume: Object) -> list[Wanted]:
    return [Wanted.of(found) for part in projections_of(volume) if (found := part.get("serviceAccountToken"))]


class Contents:
    def __init__(self, informer: InformerFactory, authority_pem: str) -> None:
        self._informer = informer
        self._authority_pem = authority_pem

    def of(self, pod: Object, volume: Object, tokens: Mapping[Wanted, str]) -> Payload:
        """Raises Lack."""
        usual = next(volume[field] for field in _FIELDS if field in volume)["defaultMode"]
        added = _GROUP_MAY_READ if has_fs_group(pod) else 0
        return {
            item["path"]: File(data, item.get("mode", usual) | added)
            for projection in projections_of(volume)
            for item, data in self._items(pod, volume["name"], projection, tokens)
        }

    def _items(self, pod: Object, volume: str, projection: Object, tokens: Mapping[Wanted, str]) -> Iterator[_Item]:
        if found := reference_in(projection):
            yield from self._keys(pod, volume, *found)
        elif token := projection.get("serviceAccountToken"):
            private = {"mode": 0o600} if has_fs_group(pod) or _has_one_user(pod) else {}
            yield token | private, tokens[Wanted.of(token)].encode()
        for item in dig(projection, "downwardAPI", "items") or ():
            if "fieldRef" in item:
                yield item, field_value(pod, item["fieldRef"]).encode()
            else:
                yield item, resource_value(self._informer, pod, item["resourceFieldRef"]).encode()

    def _keys(self, pod: Object, volume: str, kind: str, reference: Object) -> Iterator[_Item]:
        items = reference.get("items")
        if name_in(reference) == ROOT_CA and not self._informer("configmaps").get(
            pod["metadata"]["namespace"], ROOT_CA
        ):
            yield from ((item, self._authority_pem.encode()) for item in items or [{"path": "ca.crt"}])
            return
        source = Source(self._informer, pod, kind, reference, volume)
        for item in items or [{"key": key, "path": key} for key in source.all_keys()]:
            if source.has(item["key"]):
                yield item, source.value(item["key"])


def _has_one_user(pod: Object) -> bool:
    """Then that user owns the token, and nobody else needs to read it."""
    spec = pod["spec"]
    usual = dig(spec, "securityContext", "runAsUser")
    containers = (*spec.get("initContainers", ()), *spec["containers"])
    users = {container.get("securityContext", {}).get("runAsUser", usual) for container in containers}
    return len(users) == 1 and None not in users
