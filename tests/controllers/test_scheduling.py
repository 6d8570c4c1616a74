"""The scheduler's scores, its nominations, and its part in volumes, where these need several nodes."""

import pytest

from support.consumers import claim, core
from support.workloads import (
    change,
    conditions,
    events,
    placement,
    pod,
    pod_names,
    requesting,
    run,
    status,
    template,
    workload,
)

pytestmark = pytest.mark.kubesim(nodes=3)

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
MOUNTED = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
STORAGE = "storage.k8s.io/v1"


def zones(kube, *names):
    for number, name in enumerate(names):
        kube.patch("node", f"node-{number}", {"metadata": {"labels": {ZONE: name}}})


def volume(labels=None, **spec):
    source = {"csi": {"driver": "disk.example.com", "volumeHandle": "a"}}
    usual = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
    return core("PersistentVolume", "disk", {"labels": labels}, spec=usual | source | spec)


def ranked(name, rank, cpu, finalizers=None):
    priority = {
        "apiVersion": "scheduling.k8s.io/v1",
        "kind": "PriorityClass",
        "metadata": {"name": name},
        "value": rank,
    }
    made = pod(name, priorityClassName=name, container=requesting(cpu=cpu))
    return priority, made | {"metadata": made["metadata"] | {"finalizers": finalizers}}


def test_replicas_prefer_the_emptier_zone(kube):
    zones(kube, "a", "a", "b")
    run(kube, workload("Deployment", replicas=2))
    assert placement(kube).count("node-2") == 1


def test_pod_goes_to_the_node_with_most_room(kube):
    run(kube, *(pod(f"on-{n}", nodeName=f"node-{n}", container=requesting(cpu=cpu)) for n, cpu in enumerate("918")))
    run(kube, pod(container=requesting(cpu="1")))
    assert placement(kube, "app=web") == ["node-1"]


def test_pod_goes_where_its_image_is(kube):
    kube.patch(
        "node", "node-2", {"status": {"images": [{"names": ["big:latest"], "sizeBytes": 2**31}]}}, subresource="status"
    )
    run(kube, pod(image="big"))
    assert placement(kube) == ["node-2"]


def test_wish_of_a_placed_pod_draws_another(kube):
    term = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": HOST}
    wish = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 5, "podAffinityTerm": term}]}
    run(kube, pod("db", nodeName="node-2", affinity={"podAffinity": wish}), pod())
    assert placement(kube) == ["node-2"] * 2


def test_pod_follows_the_zone_of_its_volume(kube):
    zones(kube, "a", "b", "c")
    run(kube, volume({ZONE: "c__d"}), claim(storageClassName=""), pod(volumes=MOUNTED))
    assert placement(kube) == ["node-2"]


def test_volume_stays_in_the_zone_of_its_first_pod(kube):
    zones(kube, "a", "b", "c")
    late = {"provisioner": "volumes.kubesim", "volumeBindingMode": "WaitForFirstConsumer"}
    run(kube, {"apiVersion": STORAGE, "kind": "StorageClass", "metadata": {"name": "late"}, **late})
    run(kube, claim(storageClassName="late"), pod(volumes=MOUNTED, nodeSelector={ZONE: "b"}))
    run(kube, pod("second", volumes=MOUNTED, nodeSelector={ZONE: "a"}))
    assert placement(kube) == ["", "node-1"]
    assert "1 node(s) didn't match PersistentVolume's node affinity" in events(kube, "FailedScheduling")[0]


def test_wait_for_a_provisioner_times_out(kube):
    late = {"provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"}
    run(kube, {"apiVersion": STORAGE, "kind": "StorageClass", "metadata": {"name": "late"}, **late})
    run(kube, claim(storageClassName="late"), pod(volumes=MOUNTED))
    assert conditions(kube, "pod") == {}
    kube.clock.advance(600)
    assert conditions(kube, "pod") == {"PodScheduled": "False SchedulerError"}


def test_volume_is_attached_to_one_node_at_a_time(kube):
    for name in ("node-0", "node-1"):
        marks = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
        kube.patch("node", name, {"metadata": {"annotations": marks}})
    run(kube, volume(), claim(storageClassName=""), pod("first", volumes=MOUNTED, nodeName="node-0"))
    (attachment,) = kube.list("volumeattachments")
    kube.patch("volumeattachment", attachment["metadata"]["name"], {"status": {"attached": True}}, subresource="status")
    run(kube, pod(volumes=MOUNTED, nodeName="node-1"))
    assert status(kube, "node", "node-0")["volumesAttached"][0]["name"] == "kubernetes.io/csi/disk.example.com^a"
    assert events(kube, "FailedAttachVolume") == [
        'Multi-Attach error for volume "disk" Volume is already used by pod(s) first'
    ]
    kube.delete("pod", "first")
    kube.settle()
    assert [found["spec"]["nodeName"] for found in kube.list("volumeattachments")] == ["node-1"]
    assert "volumesAttached" not in status(kube, "node", "node-0")


@pytest.mark.kubesim(nodes=1)
def test_nomination_keeps_room_from_lesser_pods_only(kube):
    kube.set_outcome("Running", name="low", stops_after=20)
    run(kube, *ranked("low", 1, "20"))
    run(kube, *ranked("middle", 2, "30"))
    run(kube, *ranked("small", 0, "5"))
    assert (status(kube, "pod", "middle")["nominatedNodeName"], placement(kube, "app=small")) == ("node-0", [""])
    run(kube, *ranked("high", 3, "30"))
    assert "nominatedNodeName" not in status(kube, "pod", "middle")
    kube.clock.advance(30)
    assert (pod_names(kube), placement(kube, "app=high")) == (["high", "middle", "small"], ["node-0"])


def test_end_of_a_taint_cancels_the_eviction(kube):
    run(kube, pod(nodeName="node-0", tolerations=[{"key": "a", "tolerationSeconds": 60, "effect": "NoExecute"}]))
    change(kube, "node", "node-0", taints=[{"key": "a", "effect": "NoExecute", "timeAdded": "2000-01-01T00:00:00Z"}])
    change(kube, "node", "node-0", taints=None)
    kube.clock.advance(60)
    assert (pod_names(kube), events(kube, "TaintManagerEviction")) == (
        ["web"],
        ["Cancelling deletion of Pod default/web"],
    )


@pytest.mark.parametrize(("replicas", "hinted"), [(2, []), (4, []), (6, list("aabbcc"))])
def test_hints_give_each_zone_its_share(kube, replicas, hinted):
    zones(kube, "a", "b", "c")
    marks = {"annotations": {"service.kubernetes.io/topology-mode": "Auto"}}
    run(kube, core("Service", "web", marks, spec={"selector": {"app": "web"}, "ports": [{"port": 80}]}))
    run(kube, workload("Deployment", template(nodeSelector={ZONE: "a"}), replicas=replicas))
    (found,) = kube.list("endpointslices", labels="kubernetes.io/service-name=web")
    assert sorted(each["hints"]["forZones"][0]["name"] for each in found["endpoints"] if "hints" in each) == hinted
    assert events(kube, "TopologyAwareHintsEnabled" if hinted else "TopologyAwareHintsDisabled")
