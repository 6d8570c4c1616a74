"""Which ResourceClaims a pod has, and the words that the scheduler and the claims' controllers share."""

from collections.abc import Iterator

from ...registry.helpers.device_classes import DEVICE_CLASSES, RESOURCE_CLAIMS, classes_by_resource
from ...registry.helpers.pod_conditions import has_finished
from ...registry.helpers.pod_resources import pod_requests
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, controller_of, dig
from ...registry.rest.informer import InformerFactory
from ...registry.versions.features import Features
from ...storage.record import key_of
from ..runtime.owners import is_leaving

TEMPLATES, SLICES = "resourceclaimtemplates.resource.k8s.io", "resourceslices.resource.k8s.io"
FINALIZER = "resource.kubernetes.io/delete-protection"


class AllocationError(Exception):
    """A fault of a claim or a driver, which no other node would cure."""


class Refused(Exception):
    """A write that would have given a pod its devices."""

    def __init__(self, step: str, error: ApiError) -> None:
        super().__init__(f"{step}: {error}")
        self.error = error


def uses_devices(informer: InformerFactory, features: Features, pod: Object) -> bool:
    """Every pod is asked, so its requests are read only if there is a class."""
    return "resourceClaims" in pod["spec"] or bool(resources_of_classes(informer, features, pod))


def resources_of_classes(informer: InformerFactory, features: Features, pod: Object) -> dict[str, str]:
    """Those that the pod asks for and that a class stands for, each with that class."""
    if not features.on("DRAExtendedResource") or not informer(DEVICE_CLASSES).objects:
        return {}
    classes = informer(DEVICE_CLASSES).derived(classes_by_resource)
    return {name: classes[name] for name, amount in pod_requests(pod).items() if amount.sign and name in classes}


def claim_name(pod: Object, entry: Object) -> str | None:
    """Of an entry in `resourceClaims`. None until it is made from its template, and empty if none is needed."""
    statuses = pod["status"].get("resourceClaimStatuses", ())
    made = (status.get("resourceClaimName", "") for status in statuses if status["name"] == entry["name"])
    name: str | None = entry.get("resourceClaimName") or next(made, None)
    return name


def claim_keys(pod: Object) -> Iterator[str]:
    for entry in pod["spec"].get("resourceClaims", ()):
        if name := claim_name(pod, entry):
            yield key_of(pod["metadata"]["namespace"], name)


def may_use(pod: Object, entry: Object, claim: Object) -> bool:
    """One from a template must be the pod's own."""
    return "resourceClaimName" in entry or dig(controller_of(claim), "uid") == pod["metadata"]["uid"]


def has_its_claims(informer: InformerFactory, pod: Object) -> bool:
    for entry in pod["spec"].get("resourceClaims", ()):
        name = claim_name(pod, entry)
        claim = informer(RESOURCE_CLAIMS).get(pod["metadata"]["namespace"], name or "")
        if name != "" and (claim is None or is_leaving(claim) or not may_use(pod, entry, claim)):
            return False
    return True


def results_of(claim: Object) -> list[Object]:
    return dig(claim, "status", "allocation", "devices", "results") or []


def device_of(result: Object) -> tuple[str, str, str]:
    """Of a result, or of a driver's report."""
    return result["driver"], result["pool"], result["device"]


def consumers(claim: Object) -> list[Object]:
    found: list[Object] = claim["status"].get("reservedFor", [])
    return found


def is_reserved_for(claim: Object, pod: Object) -> bool:
    return any(consumer["uid"] == pod["metadata"]["uid"] for consumer in consumers(claim))


def reserved_status(claim: Object, pod: Object) -> Object:
    consumer = {"resource": "pods", "name": pod["metadata"]["name"], "uid": pod["metadata"]["uid"]}
    status: Object = claim["status"] | {"reservedFor": [*consumers(claim), consumer]}
    return status


def with_finalizers(claim: Object, finalizers: list[str]) -> Object:
    return claim | {"metadata": claim["metadata"] | {"finalizers": finalizers}}


def is_done(pod: Object) -> bool:
    """Whether it will never use a device again."""
    return has_finished(pod) or (is_leaving(pod) and "nodeName" not in pod["spec"])
