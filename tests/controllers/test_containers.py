"""Scripted containers: rules, restarts, init containers and stopping."""

import json

import pytest

import kubesim

from support.docs import run_page
from support.workloads import conditions, events, job, pod, pod_names, run, states, status

SETUP = {"name": "setup", "image": "setup"}
PROXY = {"name": "proxy", "image": "proxy", "restartPolicy": "Always"}


def main(kube):
    return status(kube, "pod")["containerStatuses"][0]


def test_job_fails_twice_and_then_succeeds(kube):
    kube.set_outcome("Failed", image="web", exit_code=3, after=30, times=2, message="no such table")
    run(kube, job())
    assert status(kube, "job")["ready"] == 1
    kube.clock.advance(300)
    ends = [found["status"]["containerStatuses"][0]["state"]["terminated"] for found in kube.list("pods")]
    assert sorted((end["exitCode"], end.get("message")) for end in ends) == [(0, None), *[(3, "no such table")] * 2]


@pytest.mark.parametrize(
    ("policy", "phase", "restarts"), [("Never", "Failed", 0), ("OnFailure", "Succeeded", 2), ("Always", "Running", 2)]
)
def test_restart_policy_decides_after_a_run(kube, policy, phase, restarts):
    kube.set_outcome("Failed", exit_code=3, times=2)
    run(kube, pod(restartPolicy=policy))
    kube.clock.advance(20)
    assert (status(kube, "pod")["phase"], main(kube)["restartCount"]) == (phase, restarts)
    assert main(kube)["lastState" if restarts else "state"]["terminated"]["exitCode"] == 3


def test_long_run_resets_the_back_off(kube):
    kube.set_outcome("Failed", after=700)
    run(kube, pod())
    kube.clock.advance(3 * 700 + 5)
    assert (main(kube)["restartCount"], states(kube)) == (3, {"main": "running"})


def test_watcher_sees_a_short_pod_run(kube):
    phases = []
    kube.admit("pods/status", lambda request: phases.append(request.object["status"]["phase"]))
    run(kube, pod(restartPolicy="Never"))
    assert phases == ["Running", "Succeeded"]


def test_init_containers_run_in_order(kube):
    kube.set_outcome("Succeeded", image="setup", after=60)
    run(kube, pod(initContainers=[SETUP, PROXY]))
    assert states(kube) == {"setup": "running", "proxy": "PodInitializing", "main": "PodInitializing"}
    assert conditions(kube, "pod")["Initialized"] == "False ContainersNotInitialized"
    kube.clock.advance(60)
    assert states(kube) == {"setup": "Completed", "proxy": "running", "main": "running"}


@pytest.mark.parametrize(
    ("policy", "phase", "state"), [("Never", "Failed", "Error"), ("Always", "Pending", "CrashLoopBackOff")]
)
def test_failed_init_container_holds_the_rest(kube, policy, phase, state):
    kube.set_outcome("Failed", container="setup")
    run(kube, pod(initContainers=[SETUP], restartPolicy=policy))
    assert (status(kube, "pod")["phase"], states(kube)) == (phase, {"setup": state, "main": "PodInitializing"})


def test_rule_for_an_image_strikes_only_its_container(kube):
    run(kube, pod(initContainers=[PROXY]))
    kube.set_outcome("OOMKilled", image="proxy")
    kube.settle()
    assert states(kube) == {"proxy": "CrashLoopBackOff", "main": "running"}
    assert conditions(kube, "pod")["Initialized"] == "True"


def test_pull_fails_only_so_many_times(kube):
    kube.set_outcome("ImagePullBackOff", times=2)
    run(kube, pod())
    kube.clock.advance(15)
    assert states(kube) == {"main": "ImagePullBackOff"}
    kube.clock.advance(20)
    assert states(kube) == {"main": "running"}


@pytest.mark.parametrize(("needs", "gone_after", "code"), [(20, 25, 0), (100, 30, 137)])
def test_container_has_the_grace_period_for_its_hook_and_its_stop(kube, needs, gone_after, code):
    kube.set_outcome("Running", stops_after=needs)
    held = pod(container={"lifecycle": {"preStop": {"sleep": {"seconds": 5}}}})
    run(kube, held | {"metadata": held["metadata"] | {"finalizers": ["example.com/hold"]}})
    kube.delete("pod", "web")
    kube.clock.advance(gone_after - 4)
    assert states(kube) == {"main": "running"}
    kube.clock.advance(5)
    assert main(kube)["state"]["terminated"]["exitCode"] == code


def test_sidecars_stop_last_and_in_reverse(kube):
    kube.set_outcome("Running", container="*", stops_after=8)
    run(kube, pod(initContainers=[PROXY, PROXY | {"name": "second"}]))
    kube.delete("pod", "web")
    for left in (["proxy", "second"], ["proxy"]):
        kube.clock.advance(9)
        assert [name for name, state in states(kube).items() if state == "running"] == left
    kube.clock.advance(9)
    assert pod_names(kube) == []


def test_fixed_answer_serves_probes_and_hooks(kube):
    probe = {"exec": {"command": ["check"]}, "periodSeconds": 10, "failureThreshold": 2}
    run(kube, pod(container={"livenessProbe": probe, "lifecycle": {"preStop": {"exec": {"command": ["drain"]}}}}))
    kube.set_exec("stuck", exit_code=1)
    kube.clock.advance(25)
    assert main(kube)["restartCount"] == 1
    assert events(kube, "Unhealthy") == ["Liveness probe failed: stuck"]
    assert events(kube, "Killing") == ["Container main failed liveness probe, will be restarted"]
    assert events(kube, "FailedPreStopHook") == ["PreStopHook failed"]


def test_failed_post_start_hook_kills_the_container(kube):
    kube.set_exec(command="warm *", exit_code=1)
    run(kube, pod(container={"lifecycle": {"postStart": {"exec": {"command": ["warm", "up"]}}}}))
    assert (states(kube), events(kube, "Killing")) == ({"main": "CrashLoopBackOff"}, ["FailedPostStartHook"])


@pytest.mark.parametrize(
    "rule",
    [
        {"name": "Web"},
        {"namespace": "a*"},
        {"image": ""},
        {"name": "web", "container": "typo"},
        {"times": 0},
        {"exit_code": 256},
        {"after": 5},
        {"stops_after": float("nan")},
    ],
    ids=json.dumps,
)
def test_senseless_rule_is_refused(kube, rule):
    kube.create(pod())
    with pytest.raises(ValueError, match=list(rule)[-1]):
        kube.set_outcome("Running", **rule)


def test_restore_takes_back_restarts_and_a_deletion(kube):
    kube.set_outcome("Running", stops_after=20)
    run(kube, pod())
    saved = kube.snapshot()
    kube.patch("pod", "web", {"spec": {"containers": [{"name": "main", "image": "web:2"}]}}, type="strategic")
    kube.clock.advance(25)
    kube.delete("pod", "web")
    kube.settle()
    kube.restore(saved)
    kube.clock.advance(60)
    assert (states(kube), main(kube)["restartCount"]) == ({"main": "running"}, 0)


def test_pods_go_on_after_a_restart(tmp_path):
    with kubesim.Cluster(data=tmp_path / "data") as kube:
        run(kube, pod(initContainers=[SETUP, PROXY]), pod("crashing", outcome="CrashLoopBackOff"))
        before = status(kube, "pod")
    with kubesim.Cluster(data=tmp_path / "data") as kube:
        kube.clock.advance(11)
        assert status(kube, "pod") == before
        assert status(kube, "pod", "crashing")["containerStatuses"][0]["restartCount"] >= 2


def test_the_examples_pass(tmp_path):
    run_page("docs/containers.md", tmp_path)


@pytest.mark.kubesim(default_outcome="Running", default_usage="cpu=10m,memory=32Mi")
def test_defaults_hold_a_job_and_give_it_metrics(kube):
    run(kube, job())
    assert status(kube, "job")["ready"] == 1
    assert kube.list("pods.metrics.k8s.io")[0]["containers"][0]["usage"] == {"cpu": "10m", "memory": "32Mi"}
