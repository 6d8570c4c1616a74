"""Disks that pods name inline, what a node says that it uses, detaching, and the pace of a driver's errors."""

import pytest

from support.consumers import claim, core
from support.workloads import events, pod, run, status

EBS = "ebs.csi.aws.com"
DISK = {"awsElasticBlockStore": {"volumeID": "aws://zone-a/vol-1"}}
ON_NODE = f"kubernetes.io/csi/{EBS}^vol-1"


def manage(kube, node="node-0", value="true"):
    marks = {"volumes.kubernetes.io/controller-managed-attach-detach": value}
    kube.patch("node", node, {"metadata": {"annotations": marks}})
    kube.settle()


def user(source, name="web", node="node-0"):
    mounts = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    return pod(name, container=mounts, volumes=[{"name": "data", **source}], nodeName=node)


def answer(kube, **fields):
    [attachment] = kube.list("volumeattachments")
    kube.patch("volumeattachment", attachment["metadata"]["name"], {"status": fields}, subresource="status")
    kube.settle()


def on_node(kube):
    node = status(kube, "node", "node-0")
    return node.get("volumesInUse", []), [entry["name"] for entry in node.get("volumesAttached", ())]


def set_ready(kube, value):
    kube.patch("node", "node-0", {"status": {"conditions": [{"type": "Ready", "status": value}]}}, subresource="status")
    kube.settle()


@pytest.mark.parametrize(
    ("source", "name", "csi", "rest"),
    [
        (DISK, f"{EBS}-vol-1", {"driver": EBS, "volumeHandle": "vol-1", "volumeAttributes": {"partition": "0"}}, {}),
        (
            {"gcePersistentDisk": {"pdName": "a", "readOnly": True}},
            "pd.csi.storage.gke.io-a",
            {
                "driver": "pd.csi.storage.gke.io",
                "volumeHandle": "projects/UNSPECIFIED/zones/UNSPECIFIED/disks/a",
                "readOnly": True,
                "volumeAttributes": {"partition": ""},
            },
            {"accessModes": ["ReadOnlyMany"], "volumeMode": "Filesystem"},
        ),
        (
            {"azureDisk": {"diskName": "a", "diskURI": "/subscriptions/a", "kind": "Managed"}},
            "/subscriptions/a",
            {
                "driver": "disk.csi.azure.com",
                "volumeHandle": "/subscriptions/a",
                "fsType": "ext4",
                "volumeAttributes": {"kind": "managed", "cachingmode": "ReadWrite", "fstype": "ext4"},
            },
            {},
        ),
    ],
)
def test_inline_disk_is_attached_by_its_driver(kube, source, name, csi, rest):
    run(kube, user(source, "early"))
    manage(kube)
    run(kube, user(source))
    [attachment] = kube.list("volumeattachments")
    assert attachment["spec"]["source"] == {"inlineVolumeSpec": {"csi": csi, "accessModes": ["ReadWriteOnce"], **rest}}
    assert status(kube, "pod")["phase"] == "Pending"
    answer(kube, attached=True)
    assert status(kube, "pod")["phase"] == "Running"
    assert set(events(kube, "SuccessfulAttachVolume")) == {f'AttachVolume.Attach succeeded for volume "{name}" '}
    for each in ("early", "web"):
        kube.delete("pod", each)
    kube.settle()
    assert (kube.list("volumeattachments"), on_node(kube)) == ([], ([], []))


def test_node_lists_a_volume_from_before_its_attachment_until_its_pod_has_finished(kube):
    manage(kube)
    kube.set_outcome("Succeeded", after=600)
    web = user(DISK)
    web["spec"]["restartPolicy"] = "Never"
    run(kube, web, claim(), user({"persistentVolumeClaim": {"claimName": "data"}}, "needs-no-driver"))
    assert on_node(kube) == ([ON_NODE], [])
    answer(kube, attached=True)
    assert on_node(kube) == ([ON_NODE], [ON_NODE])
    kube.clock.advance(601)
    assert on_node(kube) == ([], [])


def test_node_that_no_longer_has_its_volumes_attached_lets_go_of_them(kube):
    manage(kube)
    run(kube, user(DISK))
    answer(kube, attached=True)
    manage(kube, value=None)
    assert (kube.list("volumeattachments"), on_node(kube)) == ([], ([], []))


def lose_pod_on_failed_node(kube):
    manage(kube)
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, **DISK}
    run(kube, user({"persistentVolumeClaim": {"claimName": "data"}}))
    run(kube, core("PersistentVolume", "a", spec=spec), claim(storageClassName="", volumeName="a"))
    answer(kube, attached=True)
    set_ready(kube, "Unknown")
    kube.delete("pod", "web", grace_period=0)
    kube.settle()


def test_volume_is_detached_once_it_is_unmounted_though_its_objects_have_gone(kube):
    lose_pod_on_failed_node(kube)
    kube.delete("pvc", "data")
    kube.delete("pv", "a")
    kube.settle()
    assert (kube.list("pv"), on_node(kube)) == ([], ([ON_NODE], [ON_NODE]))
    set_ready(kube, "True")
    assert (kube.list("volumeattachments"), on_node(kube)) == ([], ([], []))


def test_failed_node_loses_a_mounted_volume_after_six_minutes(kube):
    lose_pod_on_failed_node(kube)
    kube.clock.advance(300)
    assert on_node(kube) == ([ON_NODE], [ON_NODE])
    kube.clock.advance(60)
    assert (kube.list("volumeattachments"), on_node(kube)) == ([], ([ON_NODE], []))


@pytest.mark.kubesim(controllers="all,-kubelet", nodes=1)
def test_ready_node_keeps_a_volume_that_it_never_unmounts(kube):
    manage(kube)
    run(kube, user(DISK))
    answer(kube, attached=True)
    kube.patch("node", "node-0", {"status": {"volumesInUse": [ON_NODE]}}, subresource="status")
    kube.delete("pod", "web", grace_period=0)
    kube.clock.advance(3600)
    assert on_node(kube) == ([ON_NODE], [ON_NODE])


def test_attach_error_is_repeated_after_pauses_that_double(kube):
    manage(kube)
    run(kube, user(DISK))
    answer(kube, attachError={"message": "no such disk"})
    seen = []
    for seconds in (40, 100, 120, 1225):  # it fails at 0, 1, 2.5, 5, 9.5, 18, 34.5, 67, 131.5 and then every 122.5
        kube.clock.advance(seconds)
        seen += [event["count"] for event in kube.list("events") if event["reason"] == "FailedAttachVolume"]
    assert seen == [7, 9, 10, 20]
