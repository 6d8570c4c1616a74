"""The scheduler, and what happens to pods when their node changes."""

import subprocess

import pytest

from support.programs import require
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

NODES = ["node-0", "node-1", "node-2"]
HOST = "kubernetes.io/hostname"
REQUIRED, PREFERRED = (f"{word}DuringSchedulingIgnoredDuringExecution" for word in ("required", "preferred"))
BESIDE_WEB = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": HOST}


def label(kube, key, *values):
    for node, value in zip(NODES, values, strict=False):
        kube.patch("node", node, {"metadata": {"labels": {key: value}}})


def set_ready(kube, node, value):
    patch = {"status": {"conditions": [{"type": "Ready", "status": value}]}}
    kube.patch("node", node, patch, type="strategic", subresource="status")
    kube.settle()


def sized(operator, *values):
    return {"matchExpressions": [{"key": "size", "operator": operator, "values": list(values)}]}


def test_replicas_are_spread_evenly(kube):
    run(kube, workload("Deployment", replicas=6))
    assert placement(kube) == sorted(NODES * 2)


def test_pods_placed_side_by_side_do_not_overfill_a_node(kube):
    run(kube, workload("Deployment", template(container=requesting(cpu="15")), replicas=8))
    assert placement(kube) == ["", "", *sorted(NODES * 2)]
    assert events(kube, "FailedScheduling")[0].startswith("0/3 nodes are available: 3 Insufficient cpu.")


@pytest.mark.parametrize(
    ("affinity", "node"),
    [
        ({REQUIRED: {"nodeSelectorTerms": [sized("Gt", "5")]}}, "node-1"),
        ({REQUIRED: {"nodeSelectorTerms": [sized("In", "7"), sized("DoesNotExist")]}}, "node-2"),
        ({REQUIRED: {"nodeSelectorTerms": [{}]}}, ""),
        ({PREFERRED: [{"weight": 1, "preference": sized("Lt", "5")}]}, "node-0"),
    ],
)
def test_node_affinity(kube, affinity, node):
    label(kube, "size", "1", "9")
    run(kube, workload("Deployment", template(affinity={"nodeAffinity": affinity}), replicas=3))
    assert placement(kube) == [node] * 3


def test_waiting_pod_is_placed_when_a_node_comes_to_fit(kube):
    run(kube, pod(nodeSelector={"disk": "ssd"}))
    assert conditions(kube, "pod") == {"PodScheduled": "False Unschedulable"}
    label(kube, "disk", "hdd", "ssd")
    kube.settle()
    assert placement(kube) == ["node-1"]


def test_taints_keep_off_all_but_those_that_tolerate_them(kube):
    for node, effect in zip(NODES, ("NoSchedule", "PreferNoSchedule"), strict=False):
        change(kube, "node", node, taints=[{"key": "gpu", "value": "yes", "effect": effect}])
    tolerant = template("ml", tolerations=[{"key": "gpu", "value": "yes"}])
    run(kube, workload("Deployment", replicas=3), workload("Deployment", tolerant, "ml", replicas=3))
    assert placement(kube, "app=web") == ["node-2"] * 3
    assert placement(kube, "app=ml") == NODES


def test_pods_keep_apart_and_together(kube):
    run(kube, workload("Deployment", template(affinity={"podAntiAffinity": {REQUIRED: [BESIDE_WEB]}}), replicas=4))
    assert placement(kube) == ["", *NODES]
    together = {"podAffinity": {REQUIRED: [BESIDE_WEB | {"labelSelector": {"matchLabels": {"app": "db"}}}]}}
    run(kube, workload("Deployment", template("db", affinity=together), "db", replicas=3))
    assert len({*placement(kube, "app=db")} & {*NODES}) == 1


def test_spread_constraint_balances_zones_and_not_nodes(kube):
    label(kube, "zone", "a", "b", "b")
    rule = BESIDE_WEB | {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    run(kube, workload("Deployment", template(topologySpreadConstraints=[rule]), replicas=8))
    assert placement(kube).count("node-0") == 4


@pytest.mark.kubesim(nodes=1)
@pytest.mark.parametrize(("policy", "running"), [("PreemptLowerPriority", 2), ("Never", 3)])
def test_urgent_pod_displaces_as_few_as_it_must(kube, policy, running):
    urgent = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "urgent"}}
    run(kube, urgent | {"value": 10, "preemptionPolicy": policy})
    run(kube, workload("Deployment", template(container=requesting(cpu="10")), replicas=3))
    run(kube, pod("fire", priorityClassName="urgent", container=requesting(cpu="10")))
    assert status(kube, "deployment")["readyReplicas"] == running
    assert status(kube, "pod", "fire")["phase"] == ("Pending" if policy == "Never" else "Running")
    assert len(events(kube, "Preempted")) == 3 - running


def test_pod_of_another_scheduler_is_left_alone(kube):
    run(kube, pod(schedulerName="mine"))
    assert (placement(kube), conditions(kube, "pod")) == ([""], {})


def test_drain_moves_replicas_and_leaves_daemons(kube):
    run(kube, workload("Deployment", replicas=3), workload("DaemonSet", name="agent"))
    subprocess.run([require("kubectl"), "drain", "node-0", "--ignore-daemonsets"], check=True, timeout=60)
    kube.settle()
    assert [taint["key"] for taint in kube.get("node", "node-0")["spec"]["taints"]] == [
        "node.kubernetes.io/unschedulable"
    ]
    assert "node-0" not in placement(kube, "app=web")
    assert status(kube, "deployment")["readyReplicas"] == 3
    assert placement(kube, "app=agent") == NODES
    change(kube, "node", "node-0", unschedulable=None)
    assert "taints" not in kube.get("node", "node-0")["spec"]


def test_pods_of_a_failed_node_are_replaced_after_five_minutes(kube):
    run(kube, workload("Deployment", replicas=3))
    set_ready(kube, "node-0", "Unknown")
    kube.clock.advance(240)
    assert status(kube, "deployment")["readyReplicas"] == 2
    kube.clock.advance(60)
    assert status(kube, "deployment")["readyReplicas"] == 3
    assert "node-0" in placement(kube), "no kubelet is there to end it"
    set_ready(kube, "node-0", "True")
    assert "node-0" not in placement(kube)


def test_pods_survive_a_short_outage(kube):
    run(kube, pod(nodeName="node-0"))
    set_ready(kube, "node-0", "False")
    assert conditions(kube, "pod")["Ready"] == "False"
    set_ready(kube, "node-0", "True")
    kube.clock.advance(3600)
    assert conditions(kube, "pod")["Ready"] == "True"


def test_no_execute_taint_evicts_by_toleration(kube):
    tolerations = {
        "at-once": [],
        "later": [{"key": "a", "tolerationSeconds": 60, "effect": "NoExecute"}],
        "never": [{"key": "a"}],
    }
    run(kube, *(pod(name, nodeName="node-0", tolerations=given) for name, given in tolerations.items()))
    change(kube, "node", "node-0", taints=[{"key": "a", "effect": "NoExecute"}])
    assert pod_names(kube) == ["later", "never"]
    kube.clock.advance(60)
    assert pod_names(kube) == ["never"]


def test_pods_go_with_their_node(kube):
    run(kube, workload("Deployment", replicas=3), workload("DaemonSet", name="agent"), pod("lost", nodeName="nowhere"))
    kube.delete("node", "node-0")
    kube.settle()
    assert {*placement(kube)} == {"node-1", "node-2", "nowhere"}
    assert status(kube, "deployment")["readyReplicas"] == 3
    kube.clock.advance(60)
    assert "lost" not in pod_names(kube)
