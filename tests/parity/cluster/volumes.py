"""Binding, reclaiming and protecting volumes. Each scenario has a storage class of its own."""

from ._observe import content, events, read
from ._paths import CLAIMS, CLASSES, VOLUMES
from ._workload import CORE, change, create, has, names, remove, settled, status, template

CLAIM = f"{CLAIMS}/web"
MOUNTED = [{"name": "data", "persistentVolumeClaim": {"claimName": "web"}}]


def _volume(api, suffix="a", size="1Gi", labels=None, **spec):
    usual = {"storageClassName": api.id, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/data"}}
    name = f"{api.id}-{suffix}"
    create(api, VOLUMES, name, metadata={"labels": labels}, spec={**usual, "capacity": {"storage": size}, **spec})
    api.until(lambda: status(api, f"{VOLUMES}/{name}")["phase"] != "Pending", 60)
    return f"{VOLUMES}/{name}"


def _claim_spec(api, size="1Gi", **spec):
    return {
        "storageClassName": api.id,
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": size}},
        **spec,
    }


def _claim(api, **spec):
    create(api, CLAIMS, spec=_claim_spec(api, **spec))


def _expect(api, path, phase, *others):
    def summary():
        found = [content(read(api, each)) for each in (path, *others)]
        for obj in filter(None, found):
            obj["spec"].get("claimRef", {}).pop("resourceVersion", None)
        return found

    settled(api, phase, lambda: status(api, path).get("phase") == phase, summary)


def _expect_event(api, reason):
    def summary():
        return [content(read(api, CLAIM)), events(api, "PersistentVolumeClaim")]

    settled(api, reason, lambda: f" {reason}:" in str(summary()), summary)


def claim_takes_the_smallest_volume_that_suits(api):
    _volume(api, "small", "500Mi")
    _volume(api, "large", "5Gi")
    _volume(api, "block", volumeMode="Block")
    _volume(api, "shared", accessModes=["ReadWriteOnce", "ReadWriteMany"])
    right = _volume(api, "right", "2Gi")
    _claim(api)
    _expect(api, CLAIM, "Bound", right)


def claim_waits_for_a_volume_with_its_labels(api):
    _volume(api, "plain")
    _claim(api, selector={"matchLabels": {"disk": "fast"}})
    _expect_event(api, "ProvisioningFailed")
    volume = _volume(api, "fast", labels={"disk": "fast"})
    _expect(api, CLAIM, "Bound", volume)


def claim_without_a_class_or_a_volume(api):
    _claim(api, storageClassName="", size="9Pi")
    _expect_event(api, "FailedBinding")


def claim_names_its_volume(api):
    volume = _volume(api)
    _claim(api, volumeName=f"{api.id}-a")
    _expect(api, CLAIM, "Bound", volume)


def named_volume_is_too_small(api):
    _volume(api)
    _claim(api, volumeName=f"{api.id}-a", size="2Gi")
    _expect_event(api, "VolumeMismatch")


def named_volume_is_taken(api):
    _volume(api, claimRef={"namespace": api.ns, "name": "other"})
    _claim(api, volumeName=f"{api.id}-a")
    _expect_event(api, "FailedBinding")


def volume_is_reserved_for_a_claim(api):
    _volume(api, "free")
    volume = _volume(api, "reserved", "9Gi", claimRef={"namespace": api.ns, "name": "web"})
    _claim(api)
    _expect(api, CLAIM, "Bound", volume)


def retained_volume_is_released_and_can_be_freed(api):
    volume = _volume(api)
    _claim(api)
    _expect(api, CLAIM, "Bound")
    remove(api, CLAIM)
    _expect(api, volume, "Released", CLAIM)
    change(api, volume, {"spec": {"claimRef": None}})
    _expect(api, volume, "Available")


def volume_that_cannot_be_deleted_fails(api):
    path = _volume(api, persistentVolumeReclaimPolicy="Delete")
    _claim(api)
    _expect(api, CLAIM, "Bound")
    remove(api, CLAIM)
    _expect(api, path, "Failed")


def volume_without_a_deleter_fails(api):
    path = _volume(
        api, persistentVolumeReclaimPolicy="Delete", hostPath=None, nfs={"server": "nfs.invalid", "path": "/"}
    )
    _claim(api)
    _expect(api, CLAIM, "Bound")
    remove(api, CLAIM)
    _expect(api, path, "Failed")


def bound_volume_is_protected_and_then_lost(api):
    volume = _volume(api)
    _claim(api)
    _expect(api, CLAIM, "Bound")
    remove(api, volume)
    _expect(api, volume, "Bound")
    change(api, volume, {"metadata": {"finalizers": None}})
    _expect_event(api, "ClaimLost")


def claim_in_use_is_protected(api):
    _volume(api)
    _claim(api)
    _expect(api, CLAIM, "Bound")
    create(api, f"{CORE}/pods", **template(volumes=MOUNTED))
    has(api, f"{CORE}/pods/web", phase="Running")
    remove(api, CLAIM)
    _expect(api, CLAIM, "Bound")
    remove(api, f"{CORE}/pods/web")
    api.until(lambda: not names(api, CLAIMS), 90)


def binding_waits_for_the_first_consumer(api):
    def only_on(node):
        term = {"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}
        return {"required": {"nodeSelectorTerms": [{"matchExpressions": [term]}]}}

    create(api, CLASSES, api.id, provisioner="kubernetes.io/no-provisioner", volumeBindingMode="WaitForFirstConsumer")
    _volume(api, "far", nodeAffinity=only_on("elsewhere"))
    _volume(api, "near", "2Gi", nodeAffinity=only_on("node-0"))
    _claim(api)
    _expect_event(api, "WaitForFirstConsumer")
    create(api, f"{CORE}/pods", **template(volumes=MOUNTED))
    settled(
        api, "bound", lambda: status(api, f"{CORE}/pods/web")["phase"] == "Running", lambda: read(api, CLAIM)["spec"]
    )


def external_provisioner_is_asked(api):
    create(api, CLASSES, api.id, provisioner="example.com/disks")
    _claim(api)
    _expect_event(api, "ExternalProvisioning")


def class_without_a_provisioner_says_so(api):
    create(api, CLASSES, api.id, provisioner="kubernetes.io/no-provisioner")
    _claim(api)
    _expect_event(api, "ProvisioningFailed")


def ephemeral_claim_lives_with_its_pod(api):
    _volume(api)
    claim = {"metadata": {"labels": {"for": "scratch"}}, "spec": _claim_spec(api)}
    create(api, f"{CORE}/pods", **template(volumes=[{"name": "data", "ephemeral": {"volumeClaimTemplate": claim}}]))
    api.until(lambda: names(api, CLAIMS), 90)
    _expect(api, f"{CLAIMS}/web-data", "Bound")
    remove(api, f"{CORE}/pods/web")
    api.until(lambda: not names(api, CLAIMS), 90)


def attributes_class_in_use_is_protected(api):
    path = "/apis/storage.k8s.io/v1/volumeattributesclasses"
    create(api, path, api.id, driverName="example.com", parameters={"speed": "high"})
    _claim(api, volumeAttributesClassName=api.id)
    _expect(api, CLAIM, "Pending")
    remove(api, f"{path}/{api.id}")
    settled(api, "held", lambda: True, lambda: content(read(api, f"{path}/{api.id}")))
    remove(api, CLAIM)
    api.until(lambda: not read(api, f"{path}/{api.id}"), 90)
