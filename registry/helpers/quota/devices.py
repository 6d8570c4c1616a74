"""What a ResourceClaim uses: devices of a class, which also count as the resources that stand for that class."""

from collections import Counter
from collections.abc import Iterator

from ...meta.objects import Object, controller_of, dig
from ...meta.quantity import Quantity
from ...rest.informer import InformerFactory
from ...versions.features import Features
from ..device_classes import DEVICE_CLASSES, IMPLICIT, RESOURCE_CLAIMS, classes_by_resource, is_extended_claim
from ..pod_resources import Amounts
from .evaluator import Evaluator

_BY_CLASS = ".deviceclass.resource.k8s.io/devices"
_REQUESTS = "requests."
_ALL_DEVICES = 32  # the most that one claim can be given


class DeviceClaimEvaluator(Evaluator):
    reads_objects = True

    def __init__(self, informer: InformerFactory, features: Features, pods: Evaluator) -> None:
        super().__init__(RESOURCE_CLAIMS)
        self._informer, self._features, self._pods = informer, features, pods
        self._counts_resources = features.since("1.35") and features.on("DRAExtendedResource")

    def tracks(self, name: str) -> bool:
        if name in self.count or name.endswith(_BY_CLASS):
            return True
        if not self._counts_resources or not name.startswith(_REQUESTS):
            return False
        return name.removeprefix(_REQUESTS) in self._informer(DEVICE_CLASSES).derived(classes_by_resource)

    def usage(self, obj: Object, now: float) -> Amounts:
        devices = {name: Quantity.from_int(count) for name, count in _devices_by_class(obj).items()}
        usage = self.count | {name + _BY_CLASS: amount for name, amount in devices.items()}
        if not self._counts_resources:
            return usage
        charged = self._pods.usage(pod, now) if (pod := self._made_for(obj)) else {}
        left = {key: devices[name] - charged.get(key, Quantity()) for name in devices for key in self._keys_of(name)}
        return usage | {key: amount for key, amount in left.items() if amount.sign > 0}

    def _keys_of(self, class_name: str) -> Iterator[str]:
        yield _REQUESTS + IMPLICIT + class_name
        if explicit := dig(self._informer(DEVICE_CLASSES).get("", class_name), "spec", "extendedResourceName"):
            yield _REQUESTS + explicit

    def _made_for(self, claim: Object) -> Object | None:
        """The pod whose own requests the claim stands for, so that they are not charged twice."""
        for namespace, name, uid in _by_extended_pod(claim):
            pod = self._informer("pods").get(namespace, name)
            if pod and pod["metadata"]["uid"] == uid and self._is_the_one(claim, pod):
                return pod
        return None

    def _is_the_one(self, claim: Object, pod: Object) -> bool:
        if named := dig(pod, "status", "extendedResourceClaimStatus", "resourceClaimName"):
            return bool(named == claim["metadata"]["name"])
        rivals = self._informer(RESOURCE_CLAIMS).lookup(_by_extended_pod, next(_by_extended_pod(claim)))
        return not self._features.since("1.36") or all(_seniority(claim) <= _seniority(rival) for rival in rivals)


def _devices_by_class(claim: Object) -> Counter[str]:
    total = Counter[str]()
    for request in dig(claim, "spec", "devices", "requests") or ():
        worst = Counter[str]()  # only one of the alternatives is taken, but any may be
        for choice in request.get("firstAvailable") or filter(None, [request.get("exactly")]):
            wanted = _ALL_DEVICES if choice.get("allocationMode") == "All" else choice.get("count", 0)
            worst |= Counter({choice["deviceClassName"]: wanted})
        total += worst
    return total


def _by_extended_pod(claim: Object) -> Iterator[tuple[str, str, str]]:
    owner = controller_of(claim) if is_extended_claim(claim) else None
    if owner and (owner["apiVersion"], owner["kind"]) == ("v1", "Pod"):
        yield claim["metadata"]["namespace"], owner["name"], owner["uid"]


def _seniority(claim: Object) -> tuple[str, str]:
    return claim["metadata"]["creationTimestamp"], claim["metadata"]["name"]
