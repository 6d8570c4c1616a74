"""However changes interleave with the controllers' work, a workload ends up as its last spec says."""

import random
from contextlib import suppress

import pytest

import kubesim

from support.workloads import change, conditions, job, pod_names, run, status, template, workload

pytestmark = pytest.mark.kubesim(nodes=3)
SEEDS = range(2)


def disturb(kube, dice, edit):
    """Without settling in between, so that most changes land in the middle of the last one's effects."""
    saved = kube.snapshot()

    def delete_a_pod():
        with suppress(kubesim.ApiError):
            kube.delete("pod", dice.choice(pod_names(kube) or ["none"]), grace_period=dice.choice([None, 0]))

    def taint():
        taints = dice.choice([None, [{"key": "a", "effect": dice.choice(["NoSchedule", "NoExecute"])}]])
        kube.patch("node", "node-1", {"spec": {"taints": taints}})

    actions = [edit, edit, edit, delete_a_pod, taint, kube.settle, lambda: kube.restore(saved)]
    for _ in range(15):
        dice.choice(actions)()
        saved = kube.snapshot() if dice.random() < 0.3 else saved
    change(kube, "node", "node-1", taints=None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("Deployment", {}),
        ("Deployment", {"strategy": {"type": "Recreate"}}),
        ("StatefulSet", {"podManagementPolicy": "Parallel"}),
        ("StatefulSet", {}),
        ("DaemonSet", {}),
        ("DaemonSet", {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}),
    ],
)
def test_workload_converges(kube, kind, spec, seed):
    dice = random.Random(f"{kind} {spec} {seed}")

    def edit(replicas=None, image=None):
        size = {} if kind == "DaemonSet" else {"replicas": replicas or dice.randrange(6)}
        kube.patch(kind, "web", {"spec": size | {"template": template(image=image or f"web:{dice.randrange(3)}")}})

    run(kube, workload(kind, **spec))
    disturb(kube, dice, edit)
    edit(3, "web:1")
    kube.settle()
    assert [(pod["spec"]["containers"][0]["image"], pod["status"]["phase"]) for pod in kube.list("pods")] == [
        ("web:1", "Running")
    ] * 3
    found = status(kube, kind)
    assert found.get("updatedReplicas", found.get("updatedNumberScheduled")) == 3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mode", ["Indexed", "NonIndexed"])
def test_job_counts_each_success_once(kube, mode, seed):
    dice = random.Random(f"{mode} {seed}")

    def edit():
        kube.patch("job", "web", {"spec": {"parallelism": dice.randrange(4), "suspend": dice.random() < 0.3}})

    run(kube, job(completions=12, parallelism=0, completionMode=mode, backoffLimit=100))
    disturb(kube, dice, edit)
    change(kube, "job", parallelism=3, suspend=False)
    kube.clock.advance(3600)
    assert conditions(kube, "job")["Complete"] == "True CompletionsReached"
    assert status(kube, "job")["succeeded"] == 12
    assert not any("finalizers" in pod["metadata"] for pod in kube.list("pods"))
