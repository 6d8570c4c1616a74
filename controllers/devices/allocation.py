"""The devices that were picked for a claim, as its `status.allocation`."""

import uuid
from collections.abc import Collection, Iterator, Mapping

from ...registry.meta.objects import Object
from ...registry.versions.features import Features
from .capacity import consumption
from .requests import Pick, Picks, Request


def allocation_of(claim: Object, picks: Picks, node: str, classes: Mapping[str, Object], features: Features) -> Object:
    picks = tuple(pick for pick in picks if pick.request.claim is claim)
    requests = {pick.request.name: pick.request for pick in picks}.values()
    config = [*_config_of_classes(requests, classes), *_config_of_claim(claim, requests)]
    devices = {"results": [_result(pick, features) for pick in picks], "config": config}
    return {"devices": devices, "nodeSelector": _node_selector(picks, node)}


def _result(pick: Pick, features: Features) -> Object:
    spec, device = pick.request.spec, pick.device
    result = {
        "request": pick.request.name,
        **dict(zip(("driver", "pool", "device"), device.id, strict=True)),
        "adminAccess": spec.get("adminAccess") or None,
        "tolerations": spec.get("tolerations") if features.since("1.35") else None,
        **{name: device.entry.get(name) for name in ("bindingConditions", "bindingFailureConditions")},
    }
    if not device.is_shared:
        return result
    consumed = {name: str(amount) for name, amount in consumption(spec, device.entry).items()}
    return result | {"shareID": str(uuid.uuid4()), "consumedCapacity": consumed}


def _config_of_classes(requests: Collection[Request], classes: Mapping[str, Object]) -> Iterator[Object]:
    for name in dict.fromkeys(request.spec["deviceClassName"] for request in requests):
        users = [request.name for request in requests if request.spec["deviceClassName"] == name]
        for config in classes[name]["spec"].get("config", ()):
            yield config | {"source": "FromClass", "requests": users}


def _config_of_claim(claim: Object, requests: Collection[Request]) -> Iterator[Object]:
    """As on a cluster, one that names several requests is repeated for each."""
    for config in claim["spec"]["devices"].get("config", ()):
        repeats = sum(request.is_among(config) for request in requests) if "requests" in config else 1
        yield from [config | {"source": "FromClaim"}] * repeats


def _node_selector(picks: Picks, node: str) -> Object | None:
    """The nodes that reach all of these devices."""
    if any("nodeName" in device.place or device.entry.get("bindsToNode") for _, device in picks):
        return {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]}
    merged: dict[str, list[Object]] = {}
    for selector in filter(None, (device.place.get("nodeSelector") for _, device in picks)):
        for field, rules in selector["nodeSelectorTerms"][0].items():
            merged.setdefault(field, []).extend([rule for rule in rules if rule not in merged[field]])
    return {"nodeSelectorTerms": [merged]} if merged else None
