"""The claim that the scheduler makes for a pod's extended resources, where devices stand for them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...registry.helpers.containers import is_sidecar
from ...registry.helpers.device_classes import EXTENDED_CLAIM, RESOURCE_CLAIMS, is_extended_claim
from ...registry.meta.objects import Object, dig
from ...registry.meta.quantity import Quantity
from ...registry.rest.informer import InformerFactory
from ...registry.versions.features import Features
from ..runtime.owners import by_controller, owner_reference

_UNNAMED = "<extended-resources>"  # in messages, until it is created


class ExtendedClaim(NamedTuple):
    claim: Object
    mappings: list[Object]  # for the pod's status: which requests serve which container


class _Need(NamedTuple):
    """Of one container, for one resource."""

    place: int  # among the init containers and then the others
    container: str
    request: str
    devices: int
    lasts: bool


def extended_claim_of(informer: InformerFactory, pod: Object) -> Object | None:
    owned = informer(RESOURCE_CLAIMS).lookup(by_controller, pod["metadata"]["uid"])
    return next(filter(is_extended_claim, owned), None)


def new_extended_claim(pod: Object, classes: Mapping[str, str], features: Features) -> ExtendedClaim:
    """`classes` has the resources that it is for, each with its class."""
    requests, mappings = [], []
    for resource in sorted(classes):
        needs = list(_needs(pod, resource))
        counts, served = _sharing(needs) if features.since("1.35") else _separate(needs)
        exactly = {"deviceClassName": classes[resource], "allocationMode": "ExactCount"}
        requests += [{"name": name, "exactly": exactly | {"count": count}} for name, count in counts.items()]
        mappings += [{"containerName": by, "resourceName": resource, "requestName": name} for by, name in served]
    meta = {
        "name": _UNNAMED,
        "generateName": f"{pod['metadata']['name']}-extended-resources-",
        "namespace": pod["metadata"]["namespace"],
        "annotations": {EXTENDED_CLAIM: "true"},
        "ownerReferences": [owner_reference(pod) | ({"blockOwnerDeletion": None} if features.since("1.35") else {})],
    }
    requests.sort(key=lambda request: str(request["name"]))
    return ExtendedClaim({"metadata": meta, "spec": {"devices": {"requests": requests}}, "status": {}}, mappings)


def _needs(pod: Object, resource: str) -> Iterator[_Need]:
    first = pod["spec"].get("initContainers", ())
    for place, container in enumerate((*first, *pod["spec"]["containers"])):
        asked = dig(container, "resources", "requests") or {}
        if count := Quantity.parse(asked.get(resource, "0")).value:
            request = f"container-{place}-request-{sorted(asked).index(resource)}"
            yield _Need(place, container["name"], request, count, place >= len(first) or is_sidecar(container))


def _separate(needs: list[_Need]) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """The count of each request, and each container with a request that serves it."""
    return {need.request: need.devices for need in needs}, [(need.container, need.request) for need in needs]


def _sharing(needs: list[_Need]) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """Init containers borrow the devices of containers that start later, and share one request for the rest."""
    lasting = [need for need in needs if need.lasts]
    loans = {need: _borrow(need, lasting) for need in needs if not need.lasts}
    counts, served = _separate(lasting)
    neediest = max(loans, key=lambda need: loans[need][1], default=None)
    for need, (borrowed, lacking) in loans.items():
        served += [(need.container, name) for name in borrowed]
        if neediest and lacking > 0:
            counts[neediest.request] = loans[neediest][1]
            served.append((need.container, neediest.request))
    return counts, served


def _borrow(need: _Need, lasting: list[_Need]) -> tuple[list[str], int]:
    """The requests that it borrows from, and how many devices it still lacks."""
    borrowed, lacking = [], need.devices
    for lender in lasting:
        if lender.place > need.place and lacking > 0:
            borrowed.append(lender.request)
            lacking -= lender.devices
    return borrowed, lacking
