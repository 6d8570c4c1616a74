"""Whatever the API accepts, the workload controllers survive, and go on with the rest of their work."""

import threading
import time

import pytest

from support.objects import names
from support.workloads import change, conditions, events, job, manifest, pod_names, run, status, template, workload

MOST = 2**31 - 1
TIMES = ["0000-01-01T00:00:00Z", "0001-01-01T00:00:01Z", "1969-12-31T23:59:59Z", "9999-12-31T23:59:59Z"]


def cron_job(schedule="0 0 1 1 *", **spec):
    return manifest("CronJob", "web", schedule=schedule, jobTemplate={"spec": job()["spec"]}, **spec)


def claim(kube, kind, name="web", **fields):
    kube.patch(kind, name, {"status": fields}, subresource="status")
    kube.settle()


@pytest.mark.parametrize("schedule", ["0 0 1 1 *", "@every 1h"])
@pytest.mark.parametrize("moment", TIMES)
def test_cron_job_makes_up_for_a_past_time_and_waits_for_a_future_one(kube, schedule, moment):
    run(kube, cron_job(schedule, timeZone="America/New_York"))
    claim(kube, "cronjob", lastScheduleTime=moment, lastSuccessfulTime=moment)
    assert len(kube.list("jobs")) == (moment < "2000")


def test_cron_job_drops_active_entries_that_name_nothing(kube):
    run(kube, cron_job(startingDeadlineSeconds=2**63 - 1))
    claim(kube, "cronjob", active=[{}, {"name": "gone", "namespace": "elsewhere"}])
    assert "active" not in status(kube, "cronjob")
    assert "Active job went missing: gone" in events(kube, "MissingJob")


@pytest.mark.parametrize("moment", [*TIMES, None])
@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_pod_that_has_been_ready_since_any_time(kube, kind, moment):
    run(kube, workload(kind, minReadySeconds=60))
    claim(
        kube, "pod", pod_names(kube)[0], conditions=[{"type": "Ready", "status": "True", "lastTransitionTime": moment}]
    )
    change(kube, kind, template=template(image="web:2"))
    kube.clock.advance(200)
    is_stuck = kind == "StatefulSet" and moment in (TIMES[-1], None)  # it waits for the pod to be available
    assert [found["spec"]["containers"][0]["image"] for found in kube.list("pods")] == [
        "web:1" if is_stuck else "web:2"
    ]


@pytest.mark.parametrize("moment", TIMES)
def test_progress_deadline_counts_from_any_time(kube, moment):
    run(kube, workload("Deployment", template(outcome="NotReady")))
    claim(kube, "deployment", conditions=[{"type": "Progressing", "status": "True", "lastUpdateTime": moment}])
    assert (conditions(kube, "deployment")["Progressing"] == "False ProgressDeadlineExceeded") == (moment < "2000")


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
@pytest.mark.parametrize("collisions", [1, MOST])
def test_any_collision_count_gives_a_name(kube, kind, collisions):
    run(kube, workload(kind))
    claim(kube, kind, collisionCount=collisions)
    change(kube, kind, template=template(image="web:2"))
    assert [found["spec"]["containers"][0]["image"] for found in kube.list("pods")] == ["web:2"]


@pytest.mark.parametrize(
    "data", [{"spec": 1}, {"spec": {"template": {"metadata": {"labels": 1}, "spec": {"volumes": [1]}}}}]
)
def test_revision_that_holds_no_template_is_reported(kube, data):
    meta = {"name": "odd", "labels": {"app": "web"}}
    odd = {"apiVersion": "apps/v1", "kind": "ControllerRevision", "metadata": meta, "revision": 2**63 - 2, "data": data}
    run(kube, odd, workload("StatefulSet", replicas=0, updateStrategy={"rollingUpdate": {"partition": 1}}))
    change(kube, "statefulset", updateStrategy={"type": "OnDelete", "rollingUpdate": None})
    claim(kube, "statefulset", currentRevision="odd")
    change(kube, "statefulset", replicas=1, updateStrategy={"type": "RollingUpdate", "rollingUpdate": {"partition": 1}})
    assert (pod_names(kube), bool(events(kube, "FailedCreate"))) == ([], True)


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("Deployment", {"strategy": {"rollingUpdate": {"maxSurge": f"{MOST}%"}}, "revisionHistoryLimit": MOST}),
        ("StatefulSet", {"ordinals": {"start": MOST}, "replicas": 2}),
        ("StatefulSet", {"updateStrategy": {"rollingUpdate": {"partition": MOST}}}),
        ("DaemonSet", {"updateStrategy": {"rollingUpdate": {"maxUnavailable": MOST}}, "minReadySeconds": MOST}),
    ],
)
def test_largest_numbers_in_a_spec(kube, kind, spec):
    run(kube, workload(kind, **spec))
    change(kube, kind, template=template(image="web:2"))
    assert len(pod_names(kube)) == spec.get("replicas", 1)


def test_largest_numbers_in_a_job(kube):
    limits = {"activeDeadlineSeconds": 2**63 - 1, "backoffLimit": MOST, "ttlSecondsAfterFinished": MOST}
    run(kube, job("Running", completions=MOST, completionMode="Indexed", **limits))
    claim(kube, "job", completedIndexes=f"1-{MOST - 1}", succeeded=MOST - 1)
    kube.set_outcome("Succeeded")
    kube.patch("pod", pod_names(kube)[0], {"metadata": {"annotations": {"kubesim/outcome": None}}})
    kube.settle()
    assert (status(kube, "job")["succeeded"], names(kube.list("jobs"))) == (MOST, ["web"])


@pytest.mark.kubesim(controllers="replicaset,statefulset,job")
@pytest.mark.parametrize(
    ("wanted", "field"),
    [
        (workload("ReplicaSet", replicas=5000), "replicas"),
        (workload("StatefulSet", replicas=5000, podManagementPolicy="Parallel"), "replicas"),
        (job(parallelism=5000), "parallelism"),
    ],
)
@pytest.mark.parametrize("remedy", ["scale", "restore"])
def test_a_burst_of_creations_ends_when_it_is_no_longer_wanted(kube, wanted, field, remedy):
    empty, made, has_begun = kube.snapshot(), [], threading.Event()

    def count(admission):
        made.append(admission.name)
        has_begun.set()
        time.sleep(0.02)  # as a slow webhook would, so that the remedy comes early in the burst

    kube.admit("pods", count, operations="CREATE")
    kube.create(wanted)
    assert has_begun.wait(30)
    if remedy == "scale":
        kube.patch(wanted["kind"], "web", {"spec": {field: 0}})
    else:
        kube.restore(empty)
    kube.settle()
    assert len(made) < 500


@pytest.mark.kubesim(max_objects=400)
@pytest.mark.parametrize(
    "wanted",
    [
        workload("Deployment", replicas=390),
        workload("StatefulSet", replicas=390, podManagementPolicy="Parallel"),
        job("Running", parallelism=390),
    ],
)
def test_workload_rests_at_the_limit_on_objects_and_can_be_deleted(kube, wanted):
    run(kube, wanted)
    kube.clock.advance(600)
    assert 0 < len(pod_names(kube)) < 400
    assert events(kube, "FailedCreate")
    kube.delete(wanted["kind"], "web", propagation="Background")
    kube.settle()
    assert pod_names(kube) == []
