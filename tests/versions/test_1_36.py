"""What the nodes and controllers of 1.36 do. Its API is in parity/versions."""

import pytest

import kubesim

from support.workloads import pod, run, status

pytestmark = pytest.mark.kubesim(kubernetes_version="1.36")

RESTART_ALL = {
    "restartPolicy": "Never",
    "restartPolicyRules": [{"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [42]}}],
}


def condition(kube, kind):
    return next(found for found in status(kube, "pod")["conditions"] if found["type"] == kind)


def test_one_containers_exit_restarts_the_whole_pod(kube):
    kube.set_outcome("Failed", container="watcher", exit_code=42, times=1)
    manifest = pod(initContainers=[{"name": "setup", "image": "setup"}])
    manifest["spec"]["containers"].append({"name": "watcher", "image": "watcher", "restartPolicy": "Always"})
    manifest["spec"]["containers"][1]["restartPolicyRules"] = RESTART_ALL["restartPolicyRules"]
    run(kube, manifest)
    kube.clock.advance(20)
    found = status(kube, "pod")
    assert [each["restartCount"] for each in (*found["initContainerStatuses"], *found["containerStatuses"])] == [1] * 3
    assert {each["lastState"]["terminated"]["reason"] for each in found["containerStatuses"]} == {
        "RestartingAllContainers"
    }
    assert (found["phase"], condition(kube, "AllContainersRestarting")["status"]) == ("Running", "False")


def test_a_pod_waits_for_a_node_with_the_features_that_it_needs(kube):
    kube.patch("node", "node-0", {"status": {"declaredFeatures": None}}, subresource="status")
    run(kube, pod(container=RESTART_ALL))
    assert "didn't match Pod's required features" in condition(kube, "PodScheduled")["message"]


def test_a_pods_own_resources_are_resized(kube):
    run(kube, pod(resources={"requests": {"cpu": "1"}}))
    kube.patch("pod", "web", {"spec": {"resources": {"requests": {"cpu": "2"}}}}, subresource="resize")
    kube.settle()
    assert status(kube, "pod")["allocatedResources"] == {"cpu": "2"}


@pytest.mark.parametrize("is_on", [True, False])
def test_a_job_forgets_its_start_when_it_is_suspended(is_on):
    gates = {"MutableSchedulingDirectivesForSuspendedJobs": is_on}
    with kubesim.Cluster(kubernetes_version="1.36", feature_gates=gates) as kube:
        template = {"spec": pod(restartPolicy="Never", nodeSelector={"fits": "nowhere"})["spec"]}
        run(
            kube, {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "web"}, "spec": {"template": template}}
        )
        kube.patch("job", "web", {"spec": {"suspend": True}})
        kube.settle()
        assert ("startTime" not in status(kube, "job")) == is_on


def test_devices_with_taints_or_without_counters_are_passed_over(kube):
    def create(kind, name, spec):
        kube.create({"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})

    def part(name, memory, **fields):
        drawn = [{"counterSet": "card", "counters": {"memory": {"value": memory}}}]
        return {"name": name, "nodeName": "node-0", "consumesCounters": drawn, **fields}

    pool = {"name": "a", "generation": 1, "resourceSliceCount": 2}
    offer = {"driver": "a.io", "pool": pool, "perDeviceNodeSelection": True}
    tainted = part("tainted", "1", taints=[{"key": "hot", "effect": "NoSchedule"}])
    create("ResourceSlice", "parts", offer | {"devices": [tainted, part("all", "4"), part("a", "2"), part("b", "2")]})
    create(
        "ResourceSlice", "card", offer | {"sharedCounters": [{"name": "card", "counters": {"memory": {"value": "4"}}}]}
    )
    create("DeviceClass", "any", {})
    create(
        "ResourceClaim",
        "web",
        {"devices": {"requests": [{"name": "two", "exactly": {"deviceClassName": "any", "count": 2}}]}},
    )
    run(kube, pod(resourceClaims=[{"name": "two", "resourceClaimName": "web"}]))
    assert [each["device"] for each in status(kube, "resourceclaim")["allocation"]["devices"]["results"]] == ["a", "b"]
