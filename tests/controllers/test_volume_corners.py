"""In-tree volumes, data sources that are not claims, recycling and long waits."""

import pytest

from support.consumers import claim, core
from support.functions import entered, mounting
from support.workloads import events, placement, pod, pod_names, run, status

pytestmark = pytest.mark.filterwarnings("ignore:.*Recycle reclaim policy:kubesim.ApiWarning")

EBS, PORTWORX = "ebs.csi.aws.com", "pxd.portworx.com"
SNAPSHOTS = "snapshot.storage.k8s.io"


def storage(kind, name, metadata=None, **fields):
    return {"apiVersion": "storage.k8s.io/v1", "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def limit(driver, count=1, **annotations):
    drivers = [{"name": driver, "nodeID": "node-0", "allocatable": {"count": count}}]
    return storage("CSINode", "node-0", {"annotations": annotations}, spec={"drivers": drivers})


def bound(name, **spec):
    usual = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
    return core("PersistentVolume", name, spec=usual | spec), claim(name, storageClassName="", volumeName=name)


def claiming(name):
    return pod(name, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": name}}])


def inline(name, **source):
    return pod(name, volumes=[{"name": "data", **source}])


@pytest.mark.parametrize(
    ("source", "driver", "field", "is_counted"),
    [
        ("awsElasticBlockStore", EBS, "volumeID", True),
        ("gcePersistentDisk", "pd.csi.storage.gke.io", "pdName", True),
        ("cinder", "cinder.csi.openstack.org", "volumeID", True),
        ("portworxVolume", PORTWORX, "volumeID", False),
        ("vsphereVolume", "csi.vsphere.vmware.com", "volumePath", False),
    ],
)
def test_in_tree_volumes_count_against_the_limit_of_their_driver(kube, source, driver, field, is_counted):
    run(kube, limit(driver), *bound("a", **{source: {field: "a"}}), claiming("a"))
    run(kube, inline("b", **{source: {field: "b"}}))
    assert placement(kube) == ["" if is_counted else "node-0", "node-0"]
    kube.delete("csinode", "node-0")
    kube.settle()
    assert placement(kube) == ["node-0"] * 2


def test_pod_over_the_limit_goes_to_a_new_node_that_has_no_csinode(kube):
    run(kube, limit(EBS), *(inline(name, awsElasticBlockStore={"volumeID": name}) for name in "ab"))
    room = {"allocatable": {"pods": "10"}, "conditions": [{"type": "Ready", "status": "True"}]}
    kube.patch("node", "node-0", {"metadata": {"labels": {"rack": "1"}}})
    kube.settle()
    assert len(events(kube, "FailedScheduling")) == 1
    run(kube, core("Node", "new", status=room))
    assert placement(kube) == ["new", "node-0"]


def test_one_disk_counts_once_under_both_of_its_names(kube):
    run(kube, limit(EBS), inline("a", awsElasticBlockStore={"volumeID": "aws://zone-a/vol-1"}))
    for name, handle in (("same", "vol-1"), ("other", "vol-2")):
        run(kube, *bound(name, csi={"driver": EBS, "volumeHandle": handle}), claiming(name))
    assert [status(kube, "pod", name)["phase"] for name in ("same", "other")] == ["Running", "Pending"]
    assert "1 node(s) exceed max volume count" in status(kube, "pod", "other")["conditions"][0]["message"]


@pytest.mark.parametrize(
    "listed",
    ["kubernetes.io/portworx-volume", pytest.param("", marks=pytest.mark.kubesim(kubernetes_version="1.36"))],
)
def test_portworx_counts_where_it_is_migrated(kube, listed):
    run(kube, limit(PORTWORX, **{"storage.alpha.kubernetes.io/migrated-plugins": listed}))
    for name, disk in (("a", "one"), ("b", "one"), ("c", "two")):
        run(kube, inline(name, portworxVolume={"volumeID": disk}))
    assert placement(kube) == ["", "node-0", "node-0"]


def test_in_tree_volume_is_attached_by_its_driver(kube):
    managed = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
    kube.patch("node", "node-0", {"metadata": {"annotations": managed}})
    volume, its_claim = bound("a", awsElasticBlockStore={"volumeID": "aws://zone-a/vol-1"})
    user = claiming("a")
    user["spec"]["containers"][0]["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
    run(kube, volume, its_claim, user)
    [attachment] = kube.list("volumeattachments")
    assert (attachment["spec"]["attacher"], status(kube, "pod", "a")["phase"]) == (EBS, "Pending")
    kube.patch("volumeattachment", attachment["metadata"]["name"], {"status": {"attached": True}}, subresource="status")
    kube.settle()
    assert status(kube, "node", "node-0")["volumesAttached"][0]["name"] == f"kubernetes.io/csi/{EBS}^vol-1"
    assert status(kube, "pod", "a")["phase"] == "Running"


def test_claim_waits_until_its_snapshot_is_ready(kube):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": SNAPSHOTS,
        "names": {"kind": "VolumeSnapshot", "plural": "volumesnapshots"},
        "scope": "Namespaced",
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    meta = {"name": f"volumesnapshots.{SNAPSHOTS}", "annotations": {"api-approved.kubernetes.io": "unapproved"}}
    run(kube, claim(dataSource={"apiGroup": SNAPSHOTS, "kind": "VolumeSnapshot", "name": "nightly"}))
    run(
        kube,
        {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": meta, "spec": spec},
    )
    run(kube, {"apiVersion": f"{SNAPSHOTS}/v1", "kind": "VolumeSnapshot", "metadata": {"name": "nightly"}})
    reasons = {told.rpartition("nightly ")[2] for told in events(kube, "ProvisioningFailed")}
    assert (status(kube, "pvc", "data")["phase"], reasons) == ("Pending", {"does not exist", "is not ready to use"})
    kube.patch("volumesnapshot", "nightly", {"status": {"readyToUse": True}})
    kube.settle()
    assert status(kube, "pvc", "data")["phase"] == "Bound"


def test_claim_is_left_to_its_populator(kube):
    run(kube, claim(dataSourceRef={"apiGroup": "example.com", "kind": "Backup", "name": "nightly"}))
    assert events(kube, "Provisioning") == ["Assuming an external populator will provision the volume"]
    assert kube.list("pv") == []
    reference = {"namespace": "default", "name": "data"}
    run(kube, bound("filled", storageClassName="standard", hostPath={"path": "/data"}, claimRef=reference)[0])
    assert status(kube, "pvc", "data")["phase"] == "Bound"


def release(kube):
    kube.delete("pvc", "a")
    kube.settle()
    return status(kube, "pv", "a")


@pytest.mark.parametrize("source", [{"hostPath": {"path": "/data"}}, {"nfs": {"server": "nas", "path": "/data"}}])
def test_recycled_volume_is_empty(kube, source):
    def files(name):
        return entered(kube, mounting({"name": "data", "persistentVolumeClaim": {"claimName": "a"}}, name=name))

    volume, its_claim = bound("a", persistentVolumeReclaimPolicy="Recycle", **source)
    run(kube, volume, its_claim)
    folder = files("writer").path("/data/old")
    folder.mkdir()
    (folder / "link").symlink_to("..")
    kube.delete("pod", "writer")
    kube.delete("pvc", "a")
    kube.wait_for("pv", "a", lambda found: found["status"]["phase"] == "Available")
    run(kube, its_claim)
    assert [*files("reader").path("/data").iterdir()] == []


def test_volume_is_released_for_as_long_as_its_recycler_runs(kube):
    kube.set_outcome("Running", name="recycler-for-a")
    run(kube, *bound("a", persistentVolumeReclaimPolicy="Recycle", hostPath={"path": "/data"}))
    assert (release(kube)["phase"], pod_names(kube)) == ("Released", ["recycler-for-a"])
    assert "Recycler pod: Successfully assigned default/recycler-for-a to node-0" in events(kube, "RecyclerPod")
    kube.clock.advance(61)
    assert status(kube, "pv", "a")["message"].startswith("Recycle failed: failed to recycle volume: Pod was active")


def test_failed_recycling_is_tried_again(kube):
    kube.set_outcome("Failed", name="recycler-for-a")
    run(kube, *bound("a", persistentVolumeReclaimPolicy="Recycle", hostPath={"path": "/data"}))
    assert (release(kube)["phase"], pod_names(kube)) == ("Failed", [])
    kube.set_outcome("Succeeded", name="recycler-for-a")
    kube.clock.advance(15)
    assert (status(kube, "pv", "a")["phase"], events(kube, "VolumeRecycled")) == ("Available", ["Volume recycled"])


def counts(kube, reason):
    return [event["count"] for event in kube.list("events") if event["reason"] == reason]


def test_waiting_claim_still_says_why_after_a_day(kube):
    first = kube.create(claim(storageClassName=""))
    kube.clock.advance(86_400)
    assert counts(kube, "FailedBinding") == [pytest.approx(86_400 / 15, abs=5)]
    last = kube.create(core("ConfigMap", "last"))
    assert int(last["metadata"]["resourceVersion"]) - int(first["metadata"]["resourceVersion"]) < 50
