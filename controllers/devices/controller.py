"""Makes a pod's ResourceClaims from their templates, and frees a claim's devices when its last pod is done."""

from collections.abc import Iterator

from ...registry.gocompat.text import quote
from ...registry.helpers.device_classes import RESOURCE_CLAIMS
from ...registry.meta.errors import ApiError, not_found
from ...registry.meta.objects import Object, Qualified, annotations_of, controller_of
from ...registry.rest.records import key_for
from ...storage.record import key_of
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import by_controller, is_leaving, owner_reference
from .claims import (
    FINALIZER,
    TEMPLATES,
    claim_keys,
    claim_name,
    consumers,
    is_done,
    is_reserved_for,
    may_use,
    reserved_status,
    with_finalizers,
)

_ENTRY = "resource.kubernetes.io/pod-claim-name"
_LONGEST_PREFIX = 57


def _by_template(pod: Object) -> Iterator[str]:
    for entry in pod["spec"].get("resourceClaims", ()):
        yield key_of(pod["metadata"]["namespace"], entry.get("resourceClaimTemplateName", ""))


class ClaimMaker(Controller[str]):
    """Its keys are pods."""

    component = "resource_claim"
    manager = "ResourceClaimController"

    def watch(self) -> None:
        self._pods = self.observe("pods", self._pod_changed)
        self._claims = self.observe(RESOURCE_CLAIMS, self._source_changed)
        self._templates = self.observe(TEMPLATES, self._source_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if new and "resourceClaims" in new["spec"]:
            self.enqueue(key_for(new))

    def _source_changed(self, old: Object | None, new: Object | None) -> None:
        source = new or old or {}
        for pod in self._pods.lookup(
            claim_keys if source["kind"] == "ResourceClaim" else _by_template, key_for(source)
        ):
            self.enqueue(key_for(pod))

    async def sync(self, key: str) -> None:
        pod = self._pods.objects.get(key)
        if pod is None or is_leaving(pod) or is_done(pod):
            return
        made = {}
        for entry in pod["spec"].get("resourceClaims", ()):
            name = claim_name(pod, entry)
            claim = self._claims.get(pod["metadata"]["namespace"], name or "")
            if claim and may_use(pod, entry, claim):
                await self._reserve(pod, claim)
            elif name != "" and "resourceClaimTemplateName" in entry:
                made[entry["name"]] = (await self._claim_for(pod, entry))["metadata"]["name"]
        if made:
            await self._publish(pod, made)

    async def _reserve(self, pod: Object, claim: Object) -> None:
        """For a pod that came to its node without the scheduler."""
        if "nodeName" in pod["spec"] and "allocation" in claim["status"] and not is_reserved_for(claim, pod):
            await self.write_status(RESOURCE_CLAIMS, claim, reserved_status(claim, pod))

    async def _claim_for(self, pod: Object, entry: Object) -> Object:
        for claim in self._claims.lookup(by_controller, pod["metadata"]["uid"]):
            if annotations_of(claim).get(_ENTRY) == entry["name"]:
                return claim
        name = entry["resourceClaimTemplateName"]
        template = self._templates.get(pod["metadata"]["namespace"], name)
        try:
            if template is None:
                raise not_found(Qualified("resource.k8s.io", "resourceclaimtemplate"), name)
            return await self.client.create(RESOURCE_CLAIMS, _claim_from(template["spec"], pod, entry["name"]))
        except ApiError as error:
            step = "create ResourceClaim " if template else f"resource claim template {quote(name)}"
            self.events.warning(
                pod, "FailedResourceClaimCreation", f"PodResourceClaim {entry['name']}: {step}: {error}"
            )
            raise

    async def _publish(self, pod: Object, made: dict[str, str]) -> None:
        kept = [status for status in pod["status"].get("resourceClaimStatuses", ()) if status["name"] not in made]
        statuses = kept + [{"name": entry, "resourceClaimName": name} for entry, name in made.items()]
        meta = {field: pod["metadata"][field] for field in ("namespace", "name")}
        body = {"apiVersion": "v1", "kind": "Pod", "metadata": meta, "status": {"resourceClaimStatuses": statuses}}
        with unless_gone():
            await self.client.apply("pods", body, force=True, subresource="status")


def _claim_from(template: Object, pod: Object, entry: str) -> Object:
    parts = pod["metadata"]["name"], entry
    prefix = "{}-{}-".format(*parts)
    if len(prefix) > _LONGEST_PREFIX:
        prefix = "-".join(part[: len(part) * _LONGEST_PREFIX // len(prefix)] for part in parts)
    given = template.get("metadata", {})
    meta = {
        "generateName": prefix,
        "namespace": pod["metadata"]["namespace"],
        "labels": given.get("labels"),
        "annotations": given.get("annotations", {}) | {_ENTRY: entry},
        "ownerReferences": [owner_reference(pod)],
    }
    return {"metadata": meta, "spec": template["spec"]}


def _by_pod(claim: Object) -> Iterator[str]:
    return (reference["uid"] for reference in (*consumers(claim), controller_of(claim)) if reference)


class ClaimReleaser(Controller[str]):
    component = "resource-claim-controller"

    def watch(self) -> None:
        self._claims = self.follow(RESOURCE_CLAIMS)
        self._pods = self.observe("pods", self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for claim in self._claims.lookup(_by_pod, old["metadata"]["uid"]) if old else ():
            self.enqueue(key_for(claim))

    async def sync(self, key: str) -> None:
        if (claim := self._claims.objects.get(key)) is None:
            return
        kept = [consumer for consumer in consumers(claim) if not self._is_finished_pod(claim, consumer)]
        with unless_gone():
            if kept:
                await self.write_status(RESOURCE_CLAIMS, claim, claim["status"] | {"reservedFor": kept})
            elif consumers(claim) or is_leaving(claim):
                await self._deallocate(claim)
            elif (owner := controller_of(claim)) and self._is_finished_pod(claim, owner):
                await self.delete(RESOURCE_CLAIMS, claim)

    def _is_finished_pod(self, claim: Object, reference: Object) -> bool:
        """The reference is a consumer or an owner."""
        if reference.get("apiGroup") or reference.get("resource", reference.get("kind")) not in ("pods", "Pod"):
            return False
        pod = self._pods.get(claim["metadata"]["namespace"], reference["name"])
        return pod is None or pod["metadata"]["uid"] != reference["uid"] or is_done(pod)

    async def _deallocate(self, claim: Object) -> None:
        """An allocation without the finalizer is not the scheduler's, and stays."""
        finalizers = claim["metadata"].get("finalizers", [])
        status = {} if FINALIZER in finalizers else claim["status"] | {"reservedFor": None}
        claim = await self.write_status(RESOURCE_CLAIMS, claim, status)
        if FINALIZER in finalizers:
            others = [name for name in finalizers if name != FINALIZER]
            await self.client.update(RESOURCE_CLAIMS, with_finalizers(claim, others))
