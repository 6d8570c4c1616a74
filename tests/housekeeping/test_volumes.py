import pytest

from support.consumers import claim, core, pod
from support.objects import names

MOUNTED = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]


def storage_class(name, metadata=None, **fields):
    meta = {"name": name, **(metadata or {})}
    return {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": meta,
        "provisioner": "volumes.kubesim",
        **fields,
    }


def volume(name, **spec):
    usual = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}}
    return core("PersistentVolume", name, spec=usual | spec)


def phases(kube, resource):
    kube.settle()
    return [found["status"]["phase"] for found in kube.list(resource)]


def test_default_class_provisions_grows_and_deletes(kube):
    kube.create(claim())
    assert phases(kube, "pvc") == phases(kube, "pv") == ["Bound"]
    assert names(kube.list("pv")) == [f"pvc-{kube.get('pvc', 'data')['metadata']['uid']}"]

    kube.patch("pvc", "data", {"spec": {"resources": {"requests": {"storage": "3Gi"}}}})
    kube.settle()
    assert kube.get("pvc", "data")["status"]["capacity"] == kube.list("pv")[0]["spec"]["capacity"] == {"storage": "3Gi"}

    kube.delete("pvc", "data")
    assert phases(kube, "pvc") == phases(kube, "pv") == []


def test_class_can_wait_for_a_pod_and_retain_its_volumes(kube):
    kube.create(storage_class("late", volumeBindingMode="WaitForFirstConsumer", reclaimPolicy="Retain"))
    kube.create(claim(storageClassName="late"))
    assert phases(kube, "pvc") == ["Pending"]

    kube.create(pod(volumes=MOUNTED))
    assert (phases(kube, "pvc"), phases(kube, "pods")) == (["Bound"], ["Running"])

    kube.delete("pod", "web", grace_period=0)
    kube.delete("pvc", "data")
    assert phases(kube, "pv") == ["Released"]


def test_claim_gets_a_default_class_that_comes_later(kube):
    kube.delete("storageclass", "standard")
    kube.create(claim())
    assert phases(kube, "pvc") == ["Pending"]

    kube.create(storage_class("new", {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}))

    assert phases(kube, "pvc") == ["Bound"]


@pytest.mark.parametrize("order", [1, -1])
def test_rival_claims_never_share_a_volume(kube, order):
    claims = [claim(f"claim-{number}", storageClassName="") for number in range(25)]
    for batch in (claims, [volume(f"volume-{number}") for number in range(20)])[::order]:
        kube.apply(batch)

    assert sorted(phases(kube, "pvc")) == ["Bound"] * 20 + ["Pending"] * 5
    by_claims = {(found["metadata"]["name"], found["spec"].get("volumeName")) for found in kube.list("pvc")}
    assert {(found["spec"]["claimRef"]["name"], found["metadata"]["name"]) for found in kube.list("pv")} < by_claims


def test_recycled_volume_serves_the_next_claim(kube):
    kube.apply([volume("only", persistentVolumeReclaimPolicy="Recycle"), claim("first", storageClassName="")])
    kube.settle()
    kube.create(claim("second", storageClassName=""))

    kube.delete("pvc", "first")

    assert phases(kube, "pvc") == ["Bound"]


def test_volume_follows_its_claims_attributes_class(kube):
    kube.create(claim())
    assert phases(kube, "pvc") == ["Bound"]
    kube.patch("pvc", "data", {"spec": {"volumeAttributesClassName": "fast"}})
    kube.settle()
    assert kube.get("pvc", "data")["status"]["modifyVolumeStatus"]["status"] == "Pending"

    kind = {"apiVersion": "storage.k8s.io/v1", "kind": "VolumeAttributesClass", "metadata": {"name": "fast"}}
    kube.create(kind | {"driverName": "volumes.kubesim", "parameters": {"iops": "9"}})
    kube.settle()
    status = kube.get("pvc", "data")["status"]
    assert (status["currentVolumeAttributesClassName"], status.get("modifyVolumeStatus")) == ("fast", None)
    assert kube.list("pv")[0]["spec"]["volumeAttributesClassName"] == "fast"
