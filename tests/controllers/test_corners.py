"""The rarer paths of the workload controllers that need long times, several nodes or a refusal."""

import subprocess

import pytest

import kubesim

from support.files import write_files
from support.objects import names
from support.programs import require
from support.workloads import change, conditions, events, job, pod_names, run, status, template, workload


def test_daemon_set_replaces_failed_pods_ever_more_slowly(kube):
    def is_replaced_at_once():
        (name,) = pod_names(kube)
        kube.patch("pod", name, {"status": {"phase": "Failed"}}, subresource="status")
        kube.settle()
        return pod_names(kube) != [name]

    run(kube, workload("DaemonSet"))
    for seconds in (1, 2, 4, 8, 16, 32, 64):
        assert is_replaced_at_once()
        kube.clock.advance(seconds)
    assert is_replaced_at_once()
    assert not is_replaced_at_once()
    kube.clock.advance(128)
    assert status(kube, "daemonset")["numberReady"] == 1


def test_daemon_is_replaced_while_a_finalizer_holds_its_remains(kube):
    run(kube, workload("DaemonSet"))
    (name,) = pod_names(kube)
    kube.patch("pod", name, {"metadata": {"finalizers": ["example.com/hold"]}})
    kube.delete("pod", name)
    kube.settle()
    assert (len(pod_names(kube)), status(kube, "daemonset")["numberReady"]) == (2, 1)


def test_scale_down_takes_the_cheapest_pod_and_then_the_youngest(kube):
    born = []
    run(kube, workload("ReplicaSet", replicas=0))
    for replicas, seconds in ((1, 10_000), (2, 1000), (3, 100)):
        change(kube, "replicaset", replicas=replicas)
        born += set(pod_names(kube)) - set(born)
        kube.clock.advance(seconds)
    kube.patch("pod", born[0], {"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": "-1"}}})
    change(kube, "replicaset", replicas=2)
    assert set(pod_names(kube)) == set(born[1:])
    change(kube, "replicaset", replicas=1)
    assert pod_names(kube) == [born[1]]


def test_deployment_rolls_no_further_while_its_set_has_the_right_size_under_an_older_note(kube):
    run(kube, workload("Deployment", replicas=2))
    (name,) = names(kube.list("replicasets"))
    kube.patch("replicaset", name, {"metadata": {"annotations": {"deployment.kubernetes.io/desired-replicas": "3"}}})
    change(kube, "deployment", template=template(image="web:2"))
    assert names(kube.list("replicasets")) == [name]
    change(kube, "deployment", replicas=1)
    assert sorted(found["spec"]["replicas"] for found in kube.list("replicasets")) == [0, 1]


def test_refused_deletion_is_a_replica_failure(kube):
    def refuse(admission):
        raise kubesim.Denied("no")

    run(kube, workload("ReplicaSet"))
    with kube.admit("pods", refuse, operations="DELETE"):
        change(kube, "replicaset", replicas=0)
        assert conditions(kube, "replicaset")["ReplicaFailure"] == "True FailedDelete"
        assert status(kube, "replicaset")["conditions"][0]["message"].startswith("unable to delete pods: ")
    kube.settle()
    assert pod_names(kube) == []


@pytest.mark.kubesim(nodes=3)
@pytest.mark.parametrize("kind", ["ReplicaSet", "StatefulSet", "DaemonSet"])
def test_relabelled_pod_is_released_and_adopted_again(kube, kind):
    def owners():
        return [owner["kind"] for owner in kube.get("pod", name)["metadata"].get("ownerReferences", ())]

    run(kube, workload(kind))
    name = pod_names(kube)[0]
    kube.patch("pod", name, {"metadata": {"labels": {"app": "debug"}}})
    kube.settle()
    assert owners() == []
    kube.patch("pod", name, {"metadata": {"labels": {"app": "web"}}})
    kube.settle()
    assert name not in pod_names(kube) or owners() == [kind]
    assert len(pod_names(kube)) == (3 if kind == "DaemonSet" else 1)


def test_stateful_pod_of_a_replaced_template_is_kept_below_the_partition(kube):
    run(kube, workload("StatefulSet", replicas=2, updateStrategy={"rollingUpdate": {"partition": 1}}))
    change(kube, "statefulset", template=template(image="web:2"))
    kube.delete("pod", "web-0")
    kube.settle()
    assert [found["spec"]["containers"][0]["image"] for found in kube.list("pods")] == ["web:1", "web:2"]


def test_job_remembers_the_failures_of_pods_that_are_gone(kube):
    run(kube, job("Running"))
    for seconds in (10, 20, 40):
        kube.delete("pod", pod_names(kube)[0])
        kube.clock.advance(seconds / 2)
        assert pod_names(kube) == []
        kube.clock.advance(seconds / 2)
    assert (status(kube, "job")["failed"], len(events(kube, "SuccessfulCreate"))) == (3, 4)


def test_settling_does_not_wait_for_an_expired_job_to_be_seen(kube):
    run(kube, job(ttlSecondsAfterFinished=0))
    assert names(kube.list("jobs")) == []


def test_helm_sees_a_hook_finish_that_has_no_time_to_live(kube, tmp_path):
    hook = job(ttlSecondsAfterFinished=0)
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"}
    write_files(
        tmp_path, {"Chart.yaml": {"apiVersion": "v2", "name": "web", "version": "1.0.0"}, "templates/a.yaml": hook}
    )
    subprocess.run([require("helm"), "install", "web", ".", "--timeout=20s"], check=True, cwd=tmp_path)
    kube.settle()
    assert (events(kube, "Completed"), kube.list("jobs")) == (["Job completed"], [])
