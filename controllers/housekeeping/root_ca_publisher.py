"""Every namespace has a ConfigMap with the certificate of the cluster's authority."""

from collections.abc import Iterator

from ...registry.bootstrap.placeholder import AUTHORITY
from ...registry.meta.objects import Object, annotations_of
from ...storage.log import Log
from ..runtime.context import ControllerContext
from .furnishing import Furnisher

_DESCRIPTION = "kubernetes.io/description"
_ANNOTATIONS = {
    _DESCRIPTION: "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints "
    "such as the internal service IP or kubernetes.default.svc. "
    "No other usage is guaranteed across distributions of Kubernetes clusters."
}


class RootCAPublisher(Furnisher):
    component = "root-ca-cert-publisher"
    resource = "configmaps"
    object_name = "kube-root-ca.crt"

    def __init__(self, context: ControllerContext, name: str, *, authority_pem: str) -> None:
        self._authority_pem = authority_pem
        super().__init__(context, name)

    async def furnish(self, namespace: str, present: Object | None) -> None:
        wanted = _bundle(self._authority_pem, namespace)
        if present is None:
            await self.client.create(self.resource, wanted)
        elif present.get("data") != wanted["data"] or not annotations_of(present).get(_DESCRIPTION):
            meta = present["metadata"] | {"annotations": annotations_of(present) | _ANNOTATIONS}
            await self.client.update(self.resource, present | {"metadata": meta, "data": wanted["data"]})


def seed(*, log: Log) -> Iterator[Object]:
    return (_bundle(AUTHORITY, record.key) for record in log.records("namespaces"))


def _bundle(authority_pem: str, namespace: str) -> Object:
    meta = {"name": RootCAPublisher.object_name, "namespace": namespace, "annotations": _ANNOTATIONS}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": meta, "data": {"ca.crt": authority_pem}}
