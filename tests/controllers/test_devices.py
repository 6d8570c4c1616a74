"""Pods get devices out of ResourceSlices, through their ResourceClaims."""

import pytest

from support.workloads import conditions, events, placement, pod, run, status, template, workload

pytestmark = pytest.mark.kubesim(nodes=2)

DRIVER = "gpu.example.com"
OWN = [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]
SHARED = [{"name": "gpu", "resourceClaimName": "gpu"}]


def resource(kind, name="gpu", **spec):
    return {"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def selecting(expression):
    return {"selectors": [{"cel": {"expression": expression}}]}


def claim(name="gpu", constraints=(), **request):
    requests = [{"name": "gpu", "exactly": {"deviceClassName": "gpu", **request}}]
    return resource("ResourceClaim", name, devices={"requests": requests, "constraints": list(constraints)})


def allocated(kube):
    return [result["device"] for result in status(kube, "resourceclaim", "gpu")["allocation"]["devices"]["results"]]


@pytest.fixture(autouse=True)
def three_devices_on_one_node(kube):
    devices = [
        {"name": name, "attributes": {"bus": {"int": bus}}, "capacity": {"memory": {"value": memory}}}
        for name, bus, memory in (("a", 0, "8Gi"), ("b", 1, "8Gi"), ("c", 1, "80Gi"))
    ]
    pool = {"name": "node-1", "generation": 1, "resourceSliceCount": 1}
    kube.create(resource("DeviceClass", **selecting(f"device.driver == '{DRIVER}'")))
    kube.create(resource("ResourceSlice", driver=DRIVER, nodeName="node-1", pool=pool, devices=devices))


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
    ],
)
def test_fault_of_a_claim_is_reported(kube, options, message):
    run(kube, claim(**options), pod(resourceClaims=SHARED))
    assert message in status(kube, "pod")["conditions"][0]["message"]
