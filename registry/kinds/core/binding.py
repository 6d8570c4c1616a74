"""Binding: puts a pod on a node, at `pods/binding` or at the older resource `bindings`."""

from dataclasses import replace

from ...catalog.catalog import Catalog
from ...gocompat.text import aggregate, quote
from ...helpers.pod_conditions import set_condition
from ...meta import errors
from ...meta.field import Errors, Path, not_supported
from ...meta.objects import Object, Qualified, annotations_of, labels_of
from ...meta.rules import present
from ...rest import records
from ...rest.handler import Handler, Scope
from ...rest.request import Reply, Request, success
from ...rest.resources import store_of

_PRECONDITIONS = {"uid": "UID", "resourceVersion": "ResourceVersion"}


class BindingHandler(Handler):
    keeps_sent_identity = True

    def __init__(self, scope: Scope, *, catalog: Catalog) -> None:
        super().__init__(scope)
        self.catalog = catalog

    async def create(self, request: Request, obj: Object) -> Reply:
        name = obj["metadata"].get("name", "")
        if self.endpoint.subresource and name != request.name:
            raise errors.bad_request("name in URL does not match name in Binding object")
        if faults := [str(fault) for fault in _validate(obj["target"])]:
            raise errors.unclassified(aggregate(faults))
        await self.admission.validate(request, obj, None)
        if not name:
            raise errors.bad_request("Name parameter required.")
        pods, request = self.catalog.named("pods"), replace(request, name=name)

        async def bind(pod: Object) -> None:
            _check_preconditions(obj["metadata"], pod["metadata"], records.etcd_key(pods, request))
            if why := _obstacle(pod):
                raise errors.conflict(Qualified("", "pods/binding"), name, f"pod {name} {why}")
            pod["spec"]["nodeName"] = obj["target"]["name"]
            pod["metadata"]["annotations"] = annotations_of(pod) | annotations_of(obj)
            if self.features.on("PodTopologyLabelsAdmission"):
                pod["metadata"]["labels"] = labels_of(pod) | labels_of(obj)
            if self.features.on("ClearingNominatedNodeNameAfterBinding"):
                pod["status"].pop("nominatedNodeName", None)
            set_condition(pod, self.clock.timestamp(), "PodScheduled", "True")

        await store_of(pods).modify(request, bind)
        return success(code=201)


def _validate(target: Object) -> Errors:
    if target.get("kind", "Node") != "Node":
        yield not_supported(Path("target", "kind"), target["kind"], ("Node", "<empty>"))
    yield from present(target.get("name"), Path("target", "name"))


def _check_preconditions(wanted: Object, meta: Object, key: str) -> None:
    for field, label in _PRECONDITIONS.items():
        if wanted.get(field, meta[field]) != meta[field]:
            why = (
                f"StorageError: invalid object, Code: 4, Key: {key}, ResourceVersion: 0, AdditionalErrorMsg: "
                f"Precondition failed: {label} in precondition: {wanted[field]}, {label} in object meta: {meta[field]}"
            )
            raise errors.conflict(Qualified("", "pods"), meta["name"], why)


def _obstacle(pod: Object) -> str:
    if "deletionTimestamp" in pod["metadata"]:
        return "is being deleted, cannot be assigned to a host"
    if node := pod["spec"].get("nodeName"):
        return f"is already assigned to node {quote(node)}"
    return "has non-empty .spec.schedulingGates" if pod["spec"].get("schedulingGates") else ""


ENDPOINTS = {"": BindingHandler}
