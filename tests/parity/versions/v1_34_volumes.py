"""Attaching and recycling volumes, on a cluster of their own: they cordon its node, and add some without a kubelet."""

from ..cluster._observe import content, events, read
from ..cluster._workload import CORE, change, create, items, remove, settled, status, template
from ..scenarios import Choices

CLUSTER = Choices("1.34", controllers=True)

NODES, PODS, CLAIMS = "/api/v1/nodes", f"{CORE}/pods", f"{CORE}/persistentvolumeclaims"
ATTACHMENTS, DRIVER = "/apis/storage.k8s.io/v1/volumeattachments", "disk.example.com"
ONCE = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}


def _user(api, name, node, **source):
    """A pod with a claim and a PersistentVolume of its own. Those of one scenario all stand for one disk."""
    if not read(api, f"{NODES}/{api.id}-{node}"):
        marks = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
        create(api, NODES, f"{api.id}-{node}", metadata={"annotations": marks})
    source = source or {"csi": {"driver": DRIVER, "volumeHandle": api.id}}
    create(api, "/api/v1/persistentvolumes", f"{api.id}-{name}", spec=ONCE | source | {"capacity": {"storage": "1"}})
    create(
        api, CLAIMS, name, spec=ONCE | {"volumeName": f"{api.id}-{name}", "resources": {"requests": {"storage": "1"}}}
    )
    api.until(lambda: status(api, f"{CLAIMS}/{name}")["phase"] == "Bound", 90)
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
    create(api, PODS, name, **template(volumes=volumes, nodeName=f"{api.id}-{node}"))


def _attachments(api):
    return [found for found in items(api, ATTACHMENTS) if found["spec"]["nodeName"].startswith(api.id)]


def _answer(api, **answer):
    api.until(lambda: _attachments(api), 90)
    change(api, f"{ATTACHMENTS}/{_attachments(api)[0]['metadata']['name']}/status", {"status": answer})


def _expect(api, word):
    def summary():
        nodes = [node for node in items(api, NODES) if node["metadata"]["name"].startswith(api.id)]
        return [
            [found["spec"] for found in _attachments(api)],
            [node["status"].get("volumesAttached") for node in nodes],
            [told for told in events(api, "Pod") if told.startswith("attachdetach")],
        ]

    settled(api, word, lambda: word.format(api.id) in str(summary()), summary)


def an_error_of_the_driver_is_told_to_the_pod(api):
    _user(api, "web", "a")
    _answer(api, attachError={"message": "no such disk"})
    _expect(api, "no such disk")
    _answer(api, attached=True, attachError=None)
    _expect(api, "succeeded")


def a_silent_driver_is_reported_after_two_minutes(api):
    _user(api, "web", "a")
    api.wait(60)
    _expect(api, DRIVER)
    api.wait(60)
    _expect(api, "timed out")


def volumes_of_one_disk_share_its_attachment(api):
    _user(api, "first", "a")
    _answer(api, attached=True)
    _expect(api, "succeeded")
    _user(api, "second", "a")
    remove(api, f"{PODS}/first", gracePeriodSeconds=0)
    _user(api, "third", "b")
    _expect(api, "Multi-Attach")


def a_mounted_volume_stays_until_its_node_is_out_of_service(api):
    _user(api, "first", "a")
    _answer(api, attached=True)
    change(api, f"{NODES}/{api.id}-a/status", {"status": {"volumesInUse": [f"kubernetes.io/csi/{DRIVER}^{api.id}"]}})
    _expect(api, "succeeded")
    remove(api, f"{PODS}/first", gracePeriodSeconds=0)
    _user(api, "second", "b")
    _expect(api, "exclusively")
    taint = {"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}
    change(api, f"{NODES}/{api.id}-a", {"spec": {"taints": [taint]}})
    _expect(api, "'{}-b'")


def an_in_tree_volume_is_attached_by_its_driver(api):
    _user(api, "web", "a", awsElasticBlockStore={"volumeID": "aws://zone-a/vol-1"})
    _answer(api, attached=True)
    _expect(api, "succeeded")


def a_waiting_claim_says_why_again_and_again(api):
    create(api, CLAIMS, spec=ONCE | {"resources": {"requests": {"storage": "9Pi"}}})
    api.wait(65)
    api.note("told", [[event["reason"], 4 <= event["count"] <= 7] for event in items(api, f"{CORE}/events")])


def a_pod_recycles_a_released_volume(api):
    path, recycler = f"/api/v1/persistentvolumes/{api.id}", f"/api/v1/namespaces/default/pods/recycler-for-{api.id}"
    spec = {"capacity": {"storage": "3Gi"}, "hostPath": {"path": "/data"}, "persistentVolumeReclaimPolicy": "Recycle"}
    create(api, "/api/v1/persistentvolumes", api.id, spec=ONCE | spec)
    create(api, CLAIMS, spec=ONCE | {"volumeName": api.id, "resources": {"requests": {"storage": "1"}}})
    api.until(lambda: status(api, f"{CLAIMS}/web")["phase"] == "Bound", 90)
    change(api, f"{NODES}/node-0", {"spec": {"unschedulable": True}})
    remove(api, f"{CLAIMS}/web")
    api.until(lambda: read(api, recycler), 90)
    pod = content(read(api, recycler))["spec"]
    pod["volumes"].pop(), pod["containers"][0]["volumeMounts"].pop()  # the service account's, of a random name
    api.note("recycler", [pod, status(api, path)])
    change(api, f"{NODES}/node-0", {"spec": {"unschedulable": False}})

    def summary():
        told = events(api, "PersistentVolume", "/api/v1/namespaces/default/events")
        return [status(api, path), read(api, recycler), [each for each in told if "RecyclerPod" not in each]]

    settled(api, "recycled", lambda: status(api, path)["phase"] == "Available", summary)
