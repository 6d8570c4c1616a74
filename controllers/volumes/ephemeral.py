"""Makes a claim for each of a pod's ephemeral volumes. The pod owns it, so they go together."""

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, controller_of, dig
from ...registry.rest.records import key_for
from ..runtime.controller import Controller
from ..runtime.owners import is_leaving, owner_reference
from .matching import CLAIMS, claim_name, claims_of


def _ephemeral_volumes(pod: Object | None) -> list[Object]:
    if pod is None or is_leaving(pod):
        return []
    return [volume for volume in pod["spec"].get("volumes", ()) if "ephemeral" in volume]


class EphemeralVolumeController(Controller[str]):
    component = "ephemeral_volume"

    def watch(self) -> None:
        self._pods = self.observe("pods", self._pod_changed)
        self._claims = self.observe(CLAIMS, self._claim_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if new and _ephemeral_volumes(new):
            self.enqueue(key_for(new))

    def _claim_changed(self, old: Object | None, new: Object | None) -> None:
        for pod in self._pods.lookup(claims_of, key_for(old)) if old and not new else ():
            self.enqueue(key_for(pod))

    async def sync(self, key: str) -> None:
        pod = self._pods.objects.get(key, {})
        for volume in _ephemeral_volumes(pod or None):
            namespace, name = pod["metadata"]["namespace"], claim_name(pod, volume) or ""
            if (claim := self._claims.get(namespace, name)) is None:
                await self._create(pod, volume, name)
            elif dig(controller_of(claim), "uid") != pod["metadata"]["uid"]:
                self._report(pod, volume, f"PVC {key_for(claim)} was not created for pod {key} (pod is not owner)")

    async def _create(self, pod: Object, volume: Object, name: str) -> None:
        template = volume["ephemeral"]["volumeClaimTemplate"]
        identity = {"name": name, "namespace": pod["metadata"]["namespace"], "ownerReferences": [owner_reference(pod)]}
        try:
            await self.client.create(CLAIMS, template | {"metadata": template.get("metadata", {}) | identity})
        except ApiError as error:
            self._report(pod, volume, f"create PVC {name}: {error}")
            raise

    def _report(self, pod: Object, volume: Object, why: str) -> None:
        self.events.warning(pod, "FailedBinding", f"ephemeral volume {volume['name']}: {why}")
