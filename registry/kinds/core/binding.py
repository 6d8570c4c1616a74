"""Binding: puts a pod on a node, at `pods/binding` or at the older resource `bindings`."""

from contextlib import suppress
from dataclasses import replace

from ....storage.errors import Outdated
from ...catalog.catalog import Catalog
from ...gocompat.text import aggregate, quote
from ...helpers.pod_conditions import set_condition
from ...meta import errors
from ...meta.field import Errors, Path, not_supported
from ...meta.objects import Object, Qualified, annotations_of, clone, labels_of
from ...meta.rules import present
from ...rest import records
from ...rest.handler import Handler, Scope
from ...rest.informer import InformerFactory
from ...rest.request import Reply, Request, success
from ...rest.resources import store_of
from ...schema.node import Node

_PRECONDITIONS = {"uid": "UID", "resourceVersion": "ResourceVersion"}


class BindingHandler(Handler):
    keeps_sent_identity = True

    def __init__(self, scope: Scope, *, catalog: Catalog, informer: InformerFactory) -> None:
        super().__init__(scope)
        self.catalog = catalog
        self.informer = informer

    async def create(self, request: Request, obj: Object) -> Reply:
        name = obj["metadata"].get("name", "")
        if self.endpoint.subresource and name != request.name:
            raise errors.bad_request("name in URL does not match name in Binding object")
        if faults := [str(fault) for fault in _validate(obj["target"])]:
            raise errors.unclassified(aggregate(faults))
        await self.admission.validate(request, obj, None)
        if not name:
            raise errors.bad_request("Name parameter required.")
        request = replace(request, name=name)
        while True:
            with suppress(Outdated):
                await self._bind(request, obj)
                return success(code=201)

    async def _bind(self, request: Request, binding: Object) -> None:
        pods = self.catalog.named("pods")
        store = store_of(pods)
        record = store.record(request)
        pod = self.informer.object_in(record) or await store.read(record)
        _check_preconditions(binding["metadata"], pod["metadata"], records.etcd_key(pods, request))
        if why := _obstacle(pod):
            raise errors.conflict(Qualified("", "pods/binding"), request.name, f"pod {request.name} {why}")
        request.shaper.vouch_for("spec")
        await store.commit(request, self._bound(pod, binding, store.endpoint.codec.node.fields["spec"].node), record)

    def _bound(self, pod: Object, binding: Object, spec_type: Node) -> Object:
        """It shares with `pod` what stays, which is nearly all."""
        meta = pod["metadata"] | {"annotations": annotations_of(pod) | annotations_of(binding)}
        if self.features.on("PodTopologyLabelsAdmission"):
            meta["labels"] = labels_of(pod) | labels_of(binding)
        placed = pod["spec"] | {"nodeName": binding["target"]["name"]}
        spec = {name: placed[name] for name in spec_type.fields if name in placed}
        bound = pod | {"metadata": meta, "spec": spec, "status": clone(pod["status"])}
        if self.features.on("ClearingNominatedNodeNameAfterBinding"):
            bound["status"].pop("nominatedNodeName", None)
        set_condition(bound, self.clock.timestamp(), "PodScheduled", "True")
        return bound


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
