"""The evaluator of each resource."""

from collections.abc import Iterable

from ...meta.objects import Object, dig
from ...meta.quantity import Quantity
from ...rest.informer import InformerFactory
from ...versions.features import Features
from ..pod_resources import Amounts
from ..storage_classes import attributes_classes, storage_class_of
from .devices import DeviceClaimEvaluator
from .evaluator import ONE, Evaluator, selects
from .pods import PodEvaluator

_BY_STORAGE_CLASS = ".storageclass.storage.k8s.io/"


class ServiceEvaluator(Evaluator):
    reads_objects = True

    def tracks(self, name: str) -> bool:
        return name in self.count or name in ("services.nodeports", "services.loadbalancers")

    def usage(self, obj: Object, now: float) -> Amounts:
        spec = obj["spec"]
        ports = spec.get("ports") or () if spec["type"] in ("NodePort", "LoadBalancer") else ()
        if spec.get("allocateLoadBalancerNodePorts") is False:
            ports = [port for port in ports if port.get("nodePort")]
        return self.count | {
            "services.nodeports": Quantity.from_int(len(ports)),
            "services.loadbalancers": Quantity.from_int(spec["type"] == "LoadBalancer"),
        }


class VolumeClaimEvaluator(Evaluator):
    reads_objects = True

    def tracks(self, name: str) -> bool:
        return name in self.count or name.rpartition(_BY_STORAGE_CLASS)[2] in (self.resource, "requests.storage")

    def charges(self, subresource: str, obj: Object, old: Object | None) -> bool:
        return True

    def usage(self, obj: Object, now: float) -> Amounts:
        sizes = (
            dig(obj, "spec", "resources", "requests", "storage"),
            dig(obj, "status", "allocatedResources", "storage"),
        )
        size = max(Quantity.parse(text or "0") for text in sizes)
        usage = {self.resource: ONE, "requests.storage": Quantity.from_int(size.value, size.format)}
        if name := storage_class_of(obj):
            usage |= {name + _BY_STORAGE_CLASS + key: amount for key, amount in usage.items()}
        return self.count | usage

    def in_scope(self, obj: Object, scope: Object) -> bool:
        return scope["scopeName"] == "VolumeAttributesClass" and selects(scope, attributes_classes(obj))


class Evaluators:
    def __init__(self, informer: InformerFactory, features: Features) -> None:
        pods = PodEvaluator(features)
        special = (
            pods,
            ServiceEvaluator("services", "services"),
            VolumeClaimEvaluator("persistentvolumeclaims"),
            DeviceClaimEvaluator(informer, features, pods),
            *(Evaluator(name, name) for name in ("configmaps", "secrets", "resourcequotas", "replicationcontrollers")),
        )
        self._special = {evaluator.resource: evaluator for evaluator in special}

    def of(self, resource: str) -> Evaluator | None:
        """By the resource's name in the log. Events count against nothing."""
        return None if resource == "events" else self._special.get(resource) or Evaluator(resource)

    def resources_named(self, hard: Iterable[str]) -> set[str]:
        """The resources that these keys of a quota are about, if they exist."""
        special = {evaluator.resource for evaluator in self._special.values() if any(map(evaluator.tracks, hard))}
        return special | {name.removeprefix("count/") for name in hard if name.startswith("count/")}
