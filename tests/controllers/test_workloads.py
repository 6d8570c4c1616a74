"""What the recorded scenarios cannot show: the order of steps, several nodes, and long times."""

import json

import pytest

from support.http import Api
from support.objects import names
from support.workloads import change, conditions, events, job, placement, pod_names, run, status, template, workload

CLAIM = {
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}


def pod_history(kube, action):
    """After each change that `action` brings about, the pods that are not being deleted, as (image, is Ready)."""
    path = "/api/v1/namespaces/default/pods"
    with Api(kube.kubeconfig) as api:
        first = api.get(path).ok()
        pods, history = {found["metadata"]["name"]: found for found in first["items"]}, []
        action()
        last = kube.create({"apiVersion": "v1", "kind": "Pod", **template("end")} | {"metadata": {"name": "end"}})
        with api.watch(path, resourceVersion=first["metadata"]["resourceVersion"]) as stream:
            for changed in (event["object"] for event in stream):
                if changed["metadata"]["uid"] == last["metadata"]["uid"]:
                    return history
                pods[changed["metadata"]["name"]] = changed
                history.append(
                    [glance(found) for found in pods.values() if "deletionTimestamp" not in found["metadata"]]
                )
    raise AssertionError("the watch ended early")


def glance(pod):
    return pod["spec"]["containers"][0]["image"], pod["status"]["phase"] == "Running"


@pytest.mark.kubesim(nodes=6)
@pytest.mark.parametrize(
    ("kind", "spec", "most", "fewest_ready"),
    [
        ("Deployment", {"replicas": 6, "strategy": {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}}}, 8, 6),
        ("Deployment", {"replicas": 6, "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": "40%"}}}, 6, 4),
        ("Deployment", {"replicas": 6, "strategy": {"type": "Recreate"}}, 6, 0),
        ("StatefulSet", {"replicas": 6}, 6, 5),
        ("DaemonSet", {"updateStrategy": {"rollingUpdate": {"maxUnavailable": 2}}}, 6, 4),
        ("DaemonSet", {"updateStrategy": {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 2}}}, 8, 6),
    ],
)
def test_rollout_uses_its_limits_and_stays_within_them(kube, kind, spec, most, fewest_ready):
    run(kube, workload(kind, **spec))
    history = pod_history(kube, lambda: change(kube, kind, template=template(image="web:2")))
    assert max(map(len, history)) == most
    assert min(sum(is_ready for _, is_ready in pods) for pods in history) == fewest_ready
    assert history[-1] == [("web:2", True)] * 6


@pytest.mark.parametrize(
    ("kind", "field"),
    [("Deployment", "availableReplicas"), ("StatefulSet", "availableReplicas"), ("DaemonSet", "numberAvailable")],
)
def test_pods_become_available_after_min_ready_seconds(kube, kind, field):
    run(kube, workload(kind, minReadySeconds=100))
    kube.clock.advance(50)
    assert not status(kube, kind).get(field)
    kube.clock.advance(50)
    assert status(kube, kind)[field] == 1


def test_deadline_stands_still_while_paused(kube):
    run(kube, workload("Deployment", template(outcome="ImagePullBackOff")))
    change(kube, "deployment", paused=True)
    kube.clock.advance(3600)
    change(kube, "deployment", paused=False)
    assert conditions(kube, "deployment")["Progressing"] == "Unknown DeploymentResumed"
    kube.clock.advance(600)
    assert conditions(kube, "deployment")["Progressing"] == "False ProgressDeadlineExceeded"


def test_taken_name_leads_to_another_hash(kube):
    run(kube, workload("Deployment"))
    (name,) = names(kube.list("replicasets"))
    kube.delete("deployment", "web")
    kube.settle()
    run(kube, workload("ReplicaSet", name=name, replicas=0), workload("Deployment"))
    assert (status(kube, "deployment")["collisionCount"], status(kube, "deployment")["readyReplicas"]) == (1, 1)


def test_large_deployment_scales_up_and_down(kube):
    run(kube, workload("Deployment", replicas=100))
    assert status(kube, "deployment")["readyReplicas"] == 100
    change(kube, "deployment", replicas=1)
    assert len(pod_names(kube)) == 1


def test_refused_pods_are_made_once_the_cause_is_gone(kube):
    run(kube, workload("Deployment", template(serviceAccountName="app")))
    assert conditions(kube, "deployment")["ReplicaFailure"] == "True FailedCreate"
    run(kube, {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "app"}})
    assert "ReplicaFailure" not in conditions(kube, "deployment")
    assert status(kube, "deployment")["readyReplicas"] == 1


@pytest.mark.parametrize(("when_scaled", "is_kept"), [("Retain", True), ("Delete", False)])
def test_stateful_pod_comes_back_to_its_claim_or_to_a_new_one(kube, when_scaled, is_kept):
    policy = {"whenScaled": when_scaled}
    run(
        kube,
        workload("StatefulSet", replicas=2, volumeClaimTemplates=[CLAIM], persistentVolumeClaimRetentionPolicy=policy),
    )
    before = kube.get("pvc", "data-web-1")["metadata"]["uid"]
    change(kube, "statefulset", replicas=1)
    change(kube, "statefulset", replicas=2)
    assert status(kube, "statefulset")["readyReplicas"] == 2
    assert (kube.get("pvc", "data-web-1")["metadata"]["uid"] == before) == is_kept


def test_stateful_set_shrinks_from_the_end(kube):
    run(kube, workload("StatefulSet", replicas=3))
    change(kube, "statefulset", replicas=0)
    assert [message.split()[2] for message in events(kube, "SuccessfulDelete")] == ["web-2", "web-1", "web-0"]


@pytest.mark.kubesim(nodes=3)
def test_daemon_stays_under_no_schedule_and_leaves_under_no_execute(kube):
    run(kube, workload("DaemonSet"))
    change(kube, "node", "node-0", taints=[{"key": "a", "effect": "NoSchedule"}])
    change(kube, "node", "node-1", taints=[{"key": "a", "effect": "NoExecute"}])
    assert placement(kube) == ["node-0", "node-2"]
    assert [status(kube, "daemonset")[name] for name in ("desiredNumberScheduled", "numberMisscheduled")] == [1, 1]


def test_job_waits_ever_longer_between_tries(kube):
    run(kube, job("Failed", backoffLimit=3))
    tries = [len(pod_names(kube))]
    for seconds in (15, 20, 20, 20):
        kube.clock.advance(seconds)
        tries.append(len(pod_names(kube)))
    assert tries == [1, 2, 3, 3, 4]
    assert conditions(kube, "job")["Failed"] == "True BackoffLimitExceeded"


def test_restarts_count_against_the_backoff_limit(kube):
    run(kube, job("CrashLoopBackOff", "OnFailure", backoffLimit=3))
    kube.clock.advance(3600)
    assert conditions(kube, "job")["Failed"] == "True BackoffLimitExceeded"
    assert pod_names(kube) == []


def test_ignored_disruption_costs_no_try(kube):
    ignore = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
    run(kube, job("Running", backoffLimit=0, podFailurePolicy=ignore))
    change(kube, "node", "node-0", taints=[{"key": "a", "effect": "NoExecute"}])
    change(kube, "node", "node-0", taints=None)
    kube.clock.advance(10)
    assert (status(kube, "job")["ready"], status(kube, "job").get("failed")) == (1, None)


def test_some_indexes_fail_and_the_others_complete(kube):
    kube.set_outcome("Failed", name="web-[23]-*")
    run(kube, job(completionMode="Indexed", completions=8, parallelism=3, backoffLimitPerIndex=1))
    kube.clock.advance(60)
    found = status(kube, "job")
    assert (found["completedIndexes"], found["failedIndexes"], found["failed"]) == ("0,1,4-7", "2,3", 4)
    assert conditions(kube, "job")["Failed"] == "True FailedIndexes"


def test_pods_cut_short_by_success_have_not_failed(kube):
    kube.set_outcome("Running")
    run(
        kube,
        job(completionMode="Indexed", completions=3, parallelism=3, successPolicy={"rules": [{"succeededCount": 1}]}),
    )
    kube.set_outcome("Succeeded", name="web-1-*")
    kube.settle()
    assert conditions(kube, "job")["Complete"] == "True SuccessPolicy"
    assert (status(kube, "job")["succeeded"], status(kube, "job").get("failed"), len(pod_names(kube))) == (1, None, 1)


def test_finished_job_lives_for_its_time(kube):
    run(kube, job(ttlSecondsAfterFinished=3600))
    kube.clock.advance(3500)
    assert names(kube.list("jobs")) == ["web"]
    kube.clock.advance(100)
    assert kube.list("jobs") == kube.list("pods") == []


@pytest.mark.parametrize("kind", ["DaemonSet", "StatefulSet"])
def test_a_revision_has_the_bytes_that_clients_compare(kube, kind):
    run(kube, workload(kind))
    patch = {"spec": {"template": kube.get(kind, "web")["spec"]["template"] | {"$patch": "replace"}}}
    with Api(kube.kubeconfig) as api:
        [revision] = api.get("/apis/apps/v1/controllerrevisions").ok()["items"]
    assert json.dumps(revision["data"]) == json.dumps(patch, sort_keys=True)


def test_each_replica_is_admitted_as_its_template_has_it(kube):
    seen = []

    def number(admission):
        (container,) = admission.object["spec"]["containers"]
        seen.append(container.get("args", []))
        container["args"] = [*seen[-1], str(len(seen))]

    kube.admit("pods", number, operations="CREATE")
    run(kube, workload("ReplicaSet", replicas=1))
    kube.clock.advance(60)
    change(kube, "replicaset", replicas=4)
    pods = sorted(kube.list("pods"), key=lambda found: found["metadata"]["creationTimestamp"])
    assert seen == [[]] * 4
    assert len({found["spec"]["volumes"][0]["name"] for found in pods}) == 4
    first, *later = (found["metadata"]["managedFields"][0] for found in pods)
    assert all(entry["fieldsV1"] == first["fieldsV1"] and entry["time"] > first["time"] for entry in later)
