"""Whatever the API accepts, the controllers survive. The folder's conftest fails a test in which one raises."""

import pytest

from support.consumers import claim, core, service
from support.objects import names
from support.workloads import conditions, pod, run, status

pytestmark = pytest.mark.kubesim(nodes=2)

EXTREMES = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", None]
BUDGET = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"}}
SELECTS = {"selector": {"matchLabels": {"app": "web"}}}


def set_status(kube, resource, name, **fields):
    kube.patch(resource, name, {"status": fields}, subresource="status")
    kube.settle()


@pytest.mark.parametrize("moment", EXTREMES)
def test_extreme_times(kube, moment):
    patient = [{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 2**63 - 1}]
    run(kube, pod(tolerations=patient), service(), BUDGET | {"spec": SELECTS | {"minAvailable": 2**31 - 1}})
    node = kube.get("pod", "web")["spec"]["nodeName"]
    kube.patch("node", node, {"spec": {"taints": [{"key": "a", "effect": "NoExecute", "timeAdded": moment}]}})
    set_status(kube, "node", node, conditions=[{"type": "Ready", "status": "Maybe"}])
    odd = [{"type": kind, "status": "True", "lastTransitionTime": moment} for kind in ("Ready", "DisruptionTarget")]
    set_status(kube, "pod", "web", conditions=odd, startTime=moment)
    set_status(kube, "pdb", "web", disruptedPods={"web": moment or EXTREMES[0]})
    kube.clock.advance(200)
    assert (names(kube.list("pods")), status(kube, "pdb")["disruptionsAllowed"]) == (["web"], 0)


@pytest.mark.parametrize("amount", ["0", "1n", "9e400"])
def test_extreme_node_sizes(kube, amount):
    set_status(
        kube,
        "node",
        "node-0",
        allocatable={"cpu": amount, "memory": amount},
        images=[{"sizeBytes": -1}, {"names": ["web:1"]}],
    )
    run(kube, pod(), pod("sized", container={"resources": {"requests": {"cpu": "1"}}}))
    assert [found["status"]["phase"] for found in kube.list("pods")] == ["Running"] * 2


def test_odd_volumes(kube):
    offer = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "9e400"}, "hostPath": {"path": "/a"}}
    run(kube, core("PersistentVolume", "a", spec=offer | {"claimRef": {}}), core("PersistentVolume", "b", spec=offer))
    run(kube, claim(storageClassName=""), claim("lost", storageClassName="", volumeName="none"))
    set_status(kube, "pvc", "lost", phase="Bound")
    set_status(kube, "pvc", "data", phase="Odd", capacity=None)
    run(kube, pod(volumes=[{"name": "a", "persistentVolumeClaim": {"claimName": "lost"}}]))
    assert (status(kube, "pvc", "data")["phase"], conditions(kube, "pod")) == (
        "Bound",
        {"PodScheduled": "False Unschedulable"},
    )


def test_namespace_waits_for_an_api_whose_service_is_gone(kube):
    spec = {"group": "example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    spec |= {"service": {"namespace": "default", "name": "gone"}, "insecureSkipTLSVerify": True}
    kind = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
    run(kube, kind | {"metadata": {"name": "v1.example.com"}, "spec": spec}, core("Namespace", "held"))
    kube.delete("namespace", "held")
    kube.settle()
    assert conditions(kube, "namespace", "held")["NamespaceDeletionDiscoveryFailure"] == "True DiscoveryFailed"
    kube.delete("apiservice", "v1.example.com")
    kube.settle()
    assert "held" not in names(kube.list("namespaces"))
