"""Holds back the deletion of a claim, a volume or an attributes class for as long as it is in use."""

from abc import abstractmethod
from collections.abc import Callable, Iterable

from ...registry.admission.storage_protection import FINALIZERS
from ...registry.helpers.storage_classes import attributes_classes
from ...registry.meta.objects import Object
from ...registry.rest.informer import Informer
from ...registry.rest.records import key_for
from ..runtime.controller import Controller, unless_gone
from .matching import CLAIMS, VOLUMES, claims_of


class _Protection(Controller[str]):
    resource: str

    def watch(self) -> None:
        self._protected = self.follow(self.resource)

    def follow_users(self, resource: str, used_by: Callable[[Object], Iterable[str]]) -> Informer:
        def changed(old: Object | None, new: Object | None) -> None:
            for key in set(used_by(old) if old else ()).difference(used_by(new) if new else ()):
                self.enqueue(key)

        return self.observe(resource, changed)

    @abstractmethod
    def is_in_use(self, obj: Object) -> bool: ...

    async def sync(self, key: str) -> None:
        obj, finalizer = self._protected.objects.get(key), FINALIZERS[self.resource]
        if obj is None:
            return
        meta = obj["metadata"]
        present = meta.get("finalizers", [])
        if "deletionTimestamp" not in meta and finalizer not in present:
            wanted = [*present, finalizer]
        elif "deletionTimestamp" in meta and finalizer in present and not self.is_in_use(obj):
            wanted = [name for name in present if name != finalizer]
        else:
            return
        with unless_gone():
            await self.client.update(self.resource, obj | {"metadata": meta | {"finalizers": wanted}})


def _mounted_claims(pod: Object) -> Iterable[str]:
    return claims_of(pod) if pod["spec"].get("nodeName") else ()


class ClaimProtection(_Protection):
    component = "pvc-protection-controller"
    resource = CLAIMS

    def watch(self) -> None:
        super().watch()
        self._pods = self.follow_users("pods", _mounted_claims)

    def is_in_use(self, obj: Object) -> bool:
        """A pod that has finished and is being deleted may be waiting for its own ephemeral claim to go."""
        owners = {owner["uid"] for owner in obj["metadata"].get("ownerReferences", ())}
        users = (pod["metadata"] for pod in self._pods.lookup(_mounted_claims, key_for(obj)))
        return any(meta["uid"] not in owners or meta.get("deletionGracePeriodSeconds") != 0 for meta in users)


class VolumeProtection(_Protection):
    component = "pv-protection-controller"
    resource = VOLUMES

    def is_in_use(self, obj: Object) -> bool:
        return bool(obj["status"].get("phase") == "Bound")


class AttributesClassProtection(_Protection):
    component = "volumeattributesclass-protection-controller"
    resource = "volumeattributesclasses.storage.k8s.io"

    def watch(self) -> None:
        super().watch()
        self._users = [self.follow_users(resource, attributes_classes) for resource in (CLAIMS, VOLUMES)]

    def is_in_use(self, obj: Object) -> bool:
        return any(users.lookup(attributes_classes, key_for(obj)) for users in self._users)
