"""Approves a request for a kubelet's client certificate, if its sender has the right to one."""

from collections.abc import Iterator
from contextlib import suppress

from ...registry.meta.objects import Object, condition_of
from ..runtime.controller import Controller, unless_gone
from .requests import FAULTS_BY_SIGNER, KUBELET_CLIENT, REQUESTS, SigningRequest

_SUBJECTS = {"selfnodeclient": "self kubelet", "nodeclient": "kubelet"}


class Approver(Controller[str]):
    component = "certificate-controller"

    def watch(self) -> None:
        self._refused: set[str] = set()
        self._requests = self.follow(REQUESTS)
        for resource in ("clusterroles", "clusterrolebindings"):
            self.log.listen(f"{resource}.rbac.authorization.k8s.io", self._rights_changed)

    def _rights_changed(self, _: object) -> None:
        while self._refused:
            self.enqueue(self._refused.pop())

    async def sync(self, key: str) -> None:
        self._refused.discard(key)
        obj = self._requests.objects.get(key)
        if (
            obj is None
            or "certificate" in obj["status"]
            or condition_of(obj, "Approved")
            or condition_of(obj, "Denied")
        ):
            return
        for right in _sufficient_rights(obj):
            self._refused.add(key)
            if await self._is_granted(obj["spec"], right):
                await self._approve(
                    obj, f"Auto approving {_SUBJECTS[right]} client certificate after SubjectAccessReview."
                )
                return

    async def _is_granted(self, spec: Object, right: str) -> bool:
        resource, _, group = REQUESTS.partition(".")
        access = {"verb": "create", "group": group, "version": "*", "resource": resource, "subresource": right}
        sender = {"user": spec.get("username"), **{name: spec.get(name) for name in ("uid", "groups", "extra")}}
        review = {"spec": sender | {"resourceAttributes": access}}
        return bool(
            (await self.client.create("subjectaccessreviews.authorization.k8s.io", review))["status"]["allowed"]
        )

    async def _approve(self, obj: Object, message: str) -> None:
        approved = {"type": "Approved", "status": "True", "reason": "AutoApproved", "message": message}
        status = obj["status"] | {"conditions": [*obj["status"].get("conditions", ()), approved]}
        with unless_gone():
            await self.client.update(REQUESTS, obj | {"status": status}, "approval")


def _sufficient_rights(obj: Object) -> Iterator[str]:
    with suppress(ValueError):
        request = SigningRequest.of(obj)
        if obj["spec"]["signerName"] == KUBELET_CLIENT and not any(FAULTS_BY_SIGNER[KUBELET_CLIENT](request)):
            if obj["spec"].get("username") == request.common_name:
                yield "selfnodeclient"
            yield "nodeclient"
