"""Pods get devices out of ResourceSlices, through their ResourceClaims."""

import pytest

import kubesim

from support.devices import DRIVER, SHARED, allocated, claim, offer, resource, selecting, user, verdict
from support.workloads import conditions, events, placement, pod, run, status, template, workload

pytestmark = pytest.mark.kubesim(nodes=2)

OWN = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]


@pytest.fixture(autouse=True)
def three_devices_on_one_node(kube):
    devices = [
        {"name": name, "attributes": {"bus": {"int": bus}}, "capacity": {"memory": {"value": memory}}}
        for name, bus, memory in (("a", 0, "8Gi"), ("b", 1, "8Gi"), ("c", 1, "80Gi"))
    ]
    kube.create(resource("DeviceClass", **selecting(f"device.driver == '{DRIVER}'")))
    kube.create(offer(*devices, node="node-1"))


def test_replicas_get_a_device_each_and_the_next_takes_a_freed_one(kube):
    run(kube, workload("ReplicaSet", template(resourceClaims=OWN), replicas=4))
    assert 'resource claim template "gpu"' in events(kube, "FailedResourceClaimCreation")[0]
    run(kube, resource("ResourceClaimTemplate", spec=claim()["spec"]))
    assert placement(kube) == ["", "node-1", "node-1", "node-1"]
    assert "2 cannot allocate all claims. still not schedulable" in events(kube, "FailedScheduling")[0]
    kube.delete("pod", kube.list("pods", fields="spec.nodeName=node-1")[0]["metadata"]["name"])
    kube.settle()
    assert placement(kube) == ["", "node-1", "node-1", "node-1"]
    assert len(kube.list("resourceclaims")) == 4


@pytest.mark.parametrize(
    ("options", "devices"),
    [
        (selecting(f"device.capacity['{DRIVER}'].memory.isGreaterThan(quantity('10Gi'))"), "c"),
        (selecting("!has(device.attributes['other.example.com'].bus)"), "a"),
        ({"count": 2, "constraints": [{"matchAttribute": f"{DRIVER}/bus"}]}, "bc"),
        ({"allocationMode": "All"}, "abc"),
    ],
)
def test_request_chooses_its_devices(kube, options, devices):
    run(kube, claim(**options), pod(resourceClaims=SHARED))
    assert (allocated(kube), status(kube, "pod")["phase"]) == (list(devices), "Running")


def test_first_way_that_can_be_met_is_taken(kube):
    ways = [{"name": name, "deviceClassName": "gpu", "count": count} for name, count in (("many", 4), ("few", 2))]
    wanted = resource("ResourceClaim", devices={"requests": [{"name": "gpu", "firstAvailable": ways}]})
    run(kube, wanted, pod(resourceClaims=SHARED))
    assert allocated(kube) == ["a", "b"]


def test_shared_claim_is_freed_after_its_last_pod(kube):
    run(kube, pod("one", resourceClaims=SHARED), pod("two", resourceClaims=SHARED))
    assert conditions(kube, "pod", "one") == {}
    run(kube, claim())
    for name, left in (("one", 2), ("two", 1)):
        assert len(status(kube, "resourceclaim", "gpu")["reservedFor"]) == left
        kube.delete("pod", name)
        kube.settle()
    freed = kube.get("resourceclaim", "gpu")
    assert (freed["status"], freed["metadata"].get("finalizers")) == ({}, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deviceClassName": "tpu"}, "request gpu: device class tpu does not exist"),
        (selecting(f"device.attributes['{DRIVER}'].typo"), "selector #0: CEL runtime error: no such key: typo"),
        ({"count": 33}, "number of requested devices 33 exceeds the claim limit of 32"),
        (
            {"allocationMode": "All", "constraints": [{"matchAttribute": f"{DRIVER}/bus"}]},
            f"cannot add device {DRIVER}/gpus/b because a claim constraint would not be satisfied",
        ),
    ],
)
def test_fault_of_a_claim_is_reported(kube, options, message):
    run(kube, claim(**options), pod(resourceClaims=SHARED))
    assert message in verdict(kube)


def test_administrator_sees_devices_in_use_and_takes_them_from_nobody(kube):
    with pytest.raises(kubesim.ApiError, match="admin access to devices requires"):
        kube.create(claim(adminAccess=True))
    kube.patch("namespace", "default", {"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}})
    for objects in (user("before"), user("monitor", allocationMode="All", adminAccess=True), user("after", count=2)):
        run(kube, *objects)
    assert [allocated(kube, name) for name in ("before", "monitor", "after")] == [["a"], ["a", "b", "c"], ["b", "c"]]


@pytest.mark.kubesim(nodes=2, kubernetes_version="1.35")
def test_node_that_meets_an_earlier_way_is_preferred(kube):
    ways = [{"name": name, "deviceClassName": "gpu", "count": count} for name, count in (("many", 3), ("few", 1))]
    run(kube, offer("d", name="small", pool="small"))
    run(kube, resource("ResourceClaim", devices={"requests": [{"name": "gpu", "firstAvailable": ways}]}))
    run(kube, pod(resourceClaims=SHARED))
    assert placement(kube) == ["node-1"]


def test_refused_allocation_is_reported_and_tried_again(kube):
    def refuse(request):
        raise kubesim.Denied("not now")

    with kube.admit("resourceclaims/status", refuse):
        run(kube, *user())
        assert 'plugin "DynamicResources": add allocation and reservation to claim default/web: ' in verdict(kube)
    kube.settle()
    assert placement(kube) == ["node-1"]


def test_claim_without_requests_is_allocated_nothing(kube):
    run(kube, resource("ResourceClaim"), pod(resourceClaims=SHARED))
    assert (status(kube, "pod")["phase"], status(kube, "resourceclaim", "gpu")["allocation"]) == (
        "Running",
        {"devices": {}},
    )
