"""The writes to one StatefulSet's pods and claims, each with its Event."""

from collections.abc import Iterator
from contextlib import contextmanager

from ....registry.meta.errors import ApiError, bad_request, unclassified
from ....registry.meta.objects import Object, dig
from ....registry.rest.records import key_for
from ....registry.schema.errors import DecodeError
from ...runtime.controller import Controller
from ...runtime.owners import is_leaving
from . import claims, members

CLAIMS = "persistentvolumeclaims"


class PodControl:
    def __init__(self, controller: Controller[str], owner: Object) -> None:
        self._controller, self._owner = controller, owner
        self._client, self._events = controller.client, controller.events
        self._claims = controller.informer(CLAIMS).objects
        self._where = f"in StatefulSet {owner['metadata']['name']}"

    async def create(self, ordinal: int, revision: Object) -> None:
        name = members.pod_name(self._owner, ordinal)
        if not any(claims.is_doomed(claim, self._owner, name) for claim in self._claims_of(ordinal)):
            with self._telling("create", name):
                await self.create_claims(ordinal)
                pod = members.new_pod(self._owner, ordinal, self._template_in(revision), revision["metadata"]["name"])
                await self.apply_retention(ordinal, await self._client.create("pods", pod))

    def _template_in(self, revision: Object) -> Object:
        """A revision's data can be any JSON."""
        codec = self._controller.catalog.named("podtemplates").endpoints[""].codec
        try:
            decoded = codec.decode({"template": dig(revision, "data", "spec", "template")}, [])
        except DecodeError as error:
            raise bad_request(f"revision {revision['metadata']['name']} holds no pod template: {error}") from None
        return {"metadata": {}, "spec": {}} | (decoded.get("template") or {})

    async def update(self, ordinal: int, pod: Object) -> None:
        """The pod's identity and storage, and who owns its claims."""
        restored = members.restored(self._owner, ordinal, pod)
        if restored is not pod or any(self._reowned(ordinal, pod)):
            with self._telling("update", pod["metadata"]["name"]):
                await self.apply_retention(ordinal, pod)
                if restored is not pod:
                    await self.create_claims(ordinal)
                    await self._client.update("pods", restored)

    async def delete(self, pod: Object) -> None:
        if not is_leaving(pod):
            with self._telling("delete", pod["metadata"]["name"]):
                await self._controller.delete("pods", pod)

    async def create_claims(self, ordinal: int) -> None:
        wanted, pod = claims.new_claims(self._owner, ordinal).values(), members.pod_name(self._owner, ordinal)
        if faults := [fault for claim in wanted if (fault := await self._provide(claim, pod))]:
            raise unclassified(faults[0] if len(faults) == 1 else f"[{', '.join(faults)}]")

    async def _provide(self, claim: Object, pod: str) -> str:
        """Returns what stands in the way."""
        name = claim["metadata"]["name"]
        if found := self._claims.get(key_for(claim)):
            return f"pvc {name} is being deleted" if is_leaving(found) else ""
        try:
            await self._client.create(CLAIMS, claim)
        except ApiError as error:
            why = f"{self._doing('create')} Claim {name} for Pod {pod} {self._where} failed error: {error}"
            self._events.warning(self._owner, "FailedCreate", why)
            return f"failed to create PVC {name}: {error}"
        what = f"{self._doing('create')} Claim {name} Pod {pod} {self._where} success"
        self._events.normal(self._owner, "SuccessfulCreate", what)
        return ""

    async def apply_retention(self, ordinal: int, pod: Object) -> None:
        for claim in self._claims_of(ordinal):
            if claims.has_rival(claim, self._owner, pod):
                why = (
                    f"PersistentVolumeClaim {claim['metadata']['name']} has a conflicting OwnerReference that acts as "
                    "a manging controller, the retention policy is ignored for this claim"
                )
                self._events.warning(self._owner, "ConflictingController", why)
        for claim, references in list(self._reowned(ordinal, pod)):
            # A patch, since the binder is at work on a new claim.
            meta = claim["metadata"]
            patch = {"metadata": {"uid": meta["uid"], "ownerReferences": references}}
            await self._client.patch(CLAIMS, meta["namespace"], meta["name"], patch)

    def _reowned(self, ordinal: int, pod: Object) -> Iterator[tuple[Object, list[Object]]]:
        for claim in self._claims_of(ordinal):
            due = claims.due_references(
                claim, self._owner, pod, is_surplus=ordinal not in members.ordinals(self._owner)
            )
            if due != claims.references_of(claim):
                yield claim, due

    def _claims_of(self, ordinal: int) -> list[Object]:
        wanted = claims.new_claims(self._owner, ordinal).values()
        return [found for claim in wanted if (found := self._claims.get(key_for(claim)))]

    def _doing(self, verb: str) -> str:
        """The first word of an Event."""
        return verb.title() if self._controller.features.since("1.35") else verb

    @contextmanager
    def _telling(self, verb: str, pod: str) -> Iterator[None]:
        what = f"{self._doing(verb)} Pod {pod} {self._where}"
        try:
            yield
        except ApiError as error:
            if error.code != 409:  # a taken name, or a write to try again
                self._events.warning(self._owner, f"Failed{verb.title()}", f"{what} failed error: {error}")
            raise
        self._events.normal(self._owner, f"Successful{verb.title()}", f"{what} successful")
