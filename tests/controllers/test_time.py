"""Settling, advancing the clock, and the CronJobs that follow it."""

from datetime import timedelta

import pytest

import kubesim

from support.objects import names
from support.workloads import change, events, job, manifest, pod_names, run, status, workload

HOUR = 3600


def cron_job(schedule="0 * * * *", outcome=None, **spec):
    return manifest("CronJob", "web", schedule=schedule, jobTemplate={"spec": job(outcome)["spec"]}, **spec)


@pytest.fixture
def morning(kube):
    """A cluster at half past nine, UTC."""
    now = kube.clock.now()
    kube.clock.advance(now.replace(hour=9, minute=30, second=0) + timedelta(days=1) - now)
    return kube


def times_scheduled(kube):
    notes = (found["metadata"]["annotations"] for found in kube.list("jobs"))
    return [note["batch.kubernetes.io/cronjob-scheduled-timestamp"][11:16] for note in notes]


def test_a_day_gives_an_hourly_cron_job_24_jobs(kube):
    run(kube, cron_job(successfulJobsHistoryLimit=100))
    kube.clock.advance(timedelta(days=1))
    assert [found["status"]["succeeded"] for found in kube.list("jobs")] == [1] * 24


@pytest.mark.parametrize(
    ("spec", "times"),
    [
        ({}, ["11:00", "12:00", "13:00"]),
        ({"outcome": "Running"}, ["10:00", "11:00", "12:00", "13:00"]),
        ({"outcome": "Running", "concurrencyPolicy": "Forbid"}, ["10:00"]),
        ({"outcome": "Running", "concurrencyPolicy": "Replace"}, ["13:00"]),
        ({"outcome": "Failed", "schedule": "0 10,11 * * *"}, ["11:00"]),
        ({"schedule": "0 20 * * *", "timeZone": "Asia/Tokyo"}, ["20:00"]),
        ({"schedule": "@every 90m"}, ["11:00", "12:30"]),
        ({"schedule": "0 0 31 2 *"}, []),
    ],
)
def test_jobs_that_are_there_after_four_hours(morning, spec, times):
    run(morning, cron_job(**spec))
    morning.clock.advance(4 * HOUR)
    assert times_scheduled(morning) == times


def test_a_lower_history_limit_drops_the_oldest_and_keeps_the_last_success(morning):
    run(morning, cron_job(successfulJobsHistoryLimit=10))
    morning.clock.advance(4 * HOUR)
    success = morning.list("jobs")[-1]["status"]["completionTime"]
    morning.delete("job", names(morning.list("jobs"))[2])
    change(morning, "cronjob", successfulJobsHistoryLimit=2)
    assert times_scheduled(morning) == ["11:00", "13:00"]
    change(morning, "cronjob", successfulJobsHistoryLimit=0)
    assert (times_scheduled(morning), status(morning, "cronjob")["lastSuccessfulTime"]) == ([], success)


@pytest.mark.parametrize(("deadline", "times"), [(None, ["09:00"]), (60, [])])
def test_only_the_last_missed_time_is_made_up_for(morning, deadline, times):
    run(morning, cron_job(suspend=True, startingDeadlineSeconds=deadline))
    morning.clock.advance(timedelta(days=400))
    change(morning, "cronjob", suspend=False)
    assert times_scheduled(morning) == times
    assert bool(events(morning, "TooManyMissedTimes")) == bool(times)


def test_settling_names_the_controller_that_never_rests(kube):
    def mislabel(admission):
        admission.object["metadata"]["labels"] = {"app": "other"}

    kube.admit("pods", mislabel, operations="CREATE")
    kube.create(workload("ReplicaSet"))
    with pytest.raises(TimeoutError, match=r"keep undoing or redoing their work: replicaset on default/web"):
        kube.settle()


def test_controllers_carry_on_from_a_snapshot(kube):
    run(kube, workload("Deployment", replicas=2, minReadySeconds=60))
    saved, before = kube.snapshot(), pod_names(kube)
    change(kube, "deployment", replicas=5)
    kube.restore(saved)
    with kubesim.Cluster(snapshot=saved) as copy:
        for cluster in (kube, copy):
            cluster.clock.advance(61)
            assert (pod_names(cluster), status(cluster, "deployment")["availableReplicas"]) == (before, 2)


@pytest.mark.parametrize(
    ("controllers", "sets", "phases"),
    [("deployment", 1, []), ("all,-deployment", 0, []), ("all,-kubelet", 1, ["Pending"]), ("all", 1, ["Running"])],
)
def test_each_controller_can_be_switched_alone(controllers, sets, phases):
    with kubesim.Cluster(controllers=controllers) as kube:
        run(kube, workload("Deployment"))
        assert len(names(kube.list("replicasets"))) == sets
        assert [found["status"]["phase"] for found in kube.list("pods")] == phases
