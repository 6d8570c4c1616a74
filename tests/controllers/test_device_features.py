"""What has to do with time, with several nodes or with broken pools. tests/parity has the rest of the devices."""

import pytest

import kubesim

from support.consumers import core
from support.devices import DRIVER, allocated, claim, offer, resource, user, verdict
from support.workloads import conditions, events, placement, pod, pod_names, run, status

pytestmark = pytest.mark.kubesim(kubernetes_version="1.36", nodes=2)

GPU, IMPLICIT = "example.com/gpu", "deviceclass.resource.kubernetes.io/gpu"
SLOW = {"name": "slow", "bindingConditions": ["Attached"], "bindingFailureConditions": ["Broken"]}


def on(version, gates=""):
    return pytest.mark.kubesim(kubernetes_version=version, feature_gates=gates, nodes=2)


def wanting(name="web", amount=1, of=GPU, **spec):
    return pod(name, container={"resources": {"limits": {of: str(amount)}}}, **spec)


@pytest.fixture(autouse=True)
def device_class(kube):
    kube.create(resource("DeviceClass", extendedResourceName=GPU))


@pytest.mark.parametrize(
    "why",
    [
        pytest.param("filter plugin: pool gpus is invalid: duplicate device name a", marks=on("1.34")),
        pytest.param("1 invalid resource pools were encountered", marks=on("1.35")),
    ],
)
def test_pool_that_lists_a_device_twice_gives_none(kube, why):
    run(
        kube, offer("a", slices=2), offer("a", "b", name="again", slices=2), *user(), *user("all", allocationMode="All")
    )
    assert why in verdict(kube)
    assert f"resource pool {DRIVER}/gpus is currently invalid" in verdict(kube, "all")
    run(kube, offer("c", name="sound", pool="sound"))
    assert allocated(kube, "web") == ["c"]


@pytest.mark.parametrize("devices", [pytest.param(["a"], marks=on("1.34")), pytest.param([], marks=on("1.35"))])
def test_incomplete_pool_waits_for_its_slices_from_1_35(kube, devices):
    run(kube, offer("a", slices=2), *user())
    assert allocated(kube, "web") == devices
    run(kube, offer("b", name="rest", slices=2))
    assert allocated(kube, "web") == ["a"]


@pytest.mark.parametrize(("counter", "devices"), [("memory", [["a"], []]), ("typo", [[], []])])
def test_devices_draw_on_the_counters_of_their_pool(kube, counter, devices):
    draws = [{"counterSet": "card", "counters": {counter: {"value": "6"}}}]
    counters = offer(name="card", slices=2, sharedCounters=[{"name": "card", "counters": {"memory": {"value": "8"}}}])
    run(kube, counters, offer(*({"name": name, "consumesCounters": draws} for name in "ab"), slices=2), *user())
    run(kube, *user("next"))
    assert [allocated(kube, name) for name in ("web", "next")] == devices


def test_share_that_is_given_back_goes_to_the_next_pod(kube):
    run(kube, offer({"name": "a", "allowMultipleAllocations": True, "capacity": {"memory": {"value": "8Gi"}}}))
    for name in ("one", "two", "three"):
        run(kube, *user(name, capacity={"requests": {"memory": "3Gi"}}))
    assert placement(kube) == ["", "node-0", "node-0"]
    kube.delete("pod", "one")
    kube.settle()
    assert placement(kube) == ["node-0", "node-0"]


@on("1.34")
def test_claim_with_a_distinct_attribute_keeps_a_capacity_whose_gate_is_off(kube):
    plain, apart = claim("plain"), claim("apart", [{"distinctAttribute": f"{DRIVER}/bus"}])
    run(kube, plain, apart)
    sized = {
        "spec": {"devices": {"requests": claim(capacity={"requests": {"memory": "1"}})["spec"]["devices"]["requests"]}}
    }
    assert kube.patch("resourceclaim", "plain", sized)["metadata"].get("generation", 1) == 1
    with pytest.raises(kubesim.ApiError, match="field is immutable"):
        kube.patch("resourceclaim", "apart", sized)


def test_device_without_binding_conditions_is_taken_first(kube):
    run(kube, offer(SLOW, name="a", pool="a"), offer("quick", name="b", pool="b"), *user())
    assert (allocated(kube, "web"), placement(kube)) == (["quick"], ["node-0"])


@pytest.mark.parametrize(
    "why",
    [
        "device binding timeout: context deadline exceeded",
        pytest.param("device binding timeout", marks=on("1.35", "DRADeviceBindingConditions=true")),
    ],
)
def test_binding_times_out_after_ten_minutes_and_begins_anew(kube, why):
    run(kube, offer(SLOW), *user())
    first = status(kube, "resourceclaim", "web")["allocation"]["allocationTimestamp"]
    kube.clock.advance(500)
    assert events(kube, "FailedScheduling") == []
    kube.clock.advance(110)
    assert f'running PreBind plugin "DynamicResources": {why}' in events(kube, "FailedScheduling")
    assert status(kube, "resourceclaim", "web")["allocation"]["allocationTimestamp"] > first
    assert placement(kube) == [""]


@pytest.mark.parametrize(("kind", "nodes"), [("Attached", ["node-0"]), ("Broken", [""])])
def test_claim_of_an_extended_resource_waits_for_binding_conditions(kube, kind, nodes):
    run(kube, offer(SLOW), wanting())
    name = status(kube, "pod")["extendedResourceClaimStatus"]["resourceClaimName"]
    condition = {"type": kind, "status": "True", "reason": "Tried", "lastTransitionTime": "2025-01-01T00:00:00Z"}
    report = {"driver": DRIVER, "pool": "gpus", "device": "slow", "conditions": [condition]}
    kube.patch("resourceclaim", name, {"status": {"devices": [report]}}, subresource="status")
    kube.settle()
    [left] = kube.list("resourceclaims")
    assert (placement(kube), left["metadata"]["name"] == name) == (nodes, kind == "Attached")


def test_pod_is_evicted_when_its_toleration_of_a_device_is_over(kube):
    tolerations = [{"key": "hot", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}]
    run(kube, offer("a"), *user(tolerations=tolerations))
    kube.patch("pod", "web", {"metadata": {"finalizers": ["example.com/hold"]}})
    tainted = {"name": "a", "taints": [{"key": "hot", "effect": "NoExecute"}]}
    kube.patch("resourceslice", "gpu", {"spec": {"devices": [tainted]}})
    kube.clock.advance(200)
    assert "DisruptionTarget" not in conditions(kube, "pod")
    kube.clock.advance(101)
    assert conditions(kube, "pod")["DisruptionTarget"] == "True DeletionByDeviceTaintManager"
    assert "deletionTimestamp" in kube.get("pod", "web")["metadata"]


@on("1.34", "DRADeviceTaints=true")
def test_taint_evicts_where_its_gate_is_switched_on(kube):
    run(kube, offer("a", "b"), *user(), *user("other"))
    tainted = {"name": allocated(kube, "web")[0], "taints": [{"key": "hot", "effect": "NoExecute"}]}
    kube.patch("resourceslice", "gpu", {"spec": {"devices": [tainted]}})
    kube.settle()
    assert pod_names(kube) == ["other"]


def test_node_with_a_device_plugin_gives_its_own_and_another_gives_devices(kube):
    for node, amount in (("node-0", "0"), ("node-1", "1")):
        room = {GPU: amount}
        kube.patch("node", node, {"status": {"capacity": room, "allocatable": room}}, subresource="status")
    run(kube, *(wanting(name) for name in "abc"))
    assert placement(kube) == ["", "", "node-1"]
    run(kube, offer("a"))
    phases = sorted(found["status"]["phase"] for found in kube.list("pods"))
    assert (placement(kube), phases) == (["", "node-0", "node-1"], ["Pending", "Running", "Running"])
    assert len(kube.list("resourceclaims")) == 1


def test_class_that_comes_later_places_a_waiting_pod(kube):
    run(kube, offer("a"), wanting(of="example.com/tpu"))
    assert "2 Insufficient example.com/tpu" in verdict(kube)
    run(kube, resource("DeviceClass", "tpu", extendedResourceName="example.com/tpu"))
    assert status(kube, "pod")["phase"] == "Running"


def test_finished_pod_gives_its_devices_back(kube):
    run(kube, offer("a"), *(wanting(name, of=IMPLICIT, restartPolicy="Never") for name in "ab"))
    assert [found["status"]["phase"] for found in kube.list("pods")] == ["Succeeded"] * 2
    assert kube.list("resourceclaims") == []


def test_kubelet_rejects_a_pod_that_came_without_its_devices(kube):
    run(kube, offer("a"), wanting(of=IMPLICIT, nodeName="node-0"))
    assert status(kube, "pod")["reason"] == f"OutOf{IMPLICIT}"


def test_quota_on_devices_holds_back_the_claim_of_an_extended_resource(kube):
    hard = {"gpu.deviceclass.resource.k8s.io/devices": "1"}
    run(kube, offer("a", "b"), core("ResourceQuota", "gpus", spec={"hard": hard}))
    run(kube, wanting(amount=2))
    assert "create claim for extended resources default/: " in verdict(kube)
    assert "exceeded quota: gpus" in verdict(kube)


def test_quota_follows_a_class_that_gets_a_name(kube):
    run(kube, claim(count=2), core("ResourceQuota", "gpus", spec={"hard": {"requests.example.com/new": "5"}}))
    assert status(kube, "quota", "gpus")["used"] == {"requests.example.com/new": "0"}
    kube.patch("deviceclass", "gpu", {"spec": {"extendedResourceName": "example.com/new"}})
    kube.settle()
    assert status(kube, "quota", "gpus")["used"] == {"requests.example.com/new": "2"}


@on("1.35")
def test_pod_counts_against_the_implicit_name_of_a_class_without_the_gate(kube):
    run(kube, core("ResourceQuota", "gpus", spec={"hard": {f"requests.{IMPLICIT}": "1"}}))
    with pytest.raises(kubesim.ApiError, match="exceeded quota: gpus"):
        kube.create(wanting(amount=2, of=IMPLICIT))
