import asyncio
import sys
import threading
import time

import pytest

import kubesim

from support.functions import entered, exit_code, log, state, task
from support.http import Api
from support.objects import config_map
from support.workloads import conditions, job, pod, run, status


def threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("kubesim: ")]


async def awaited(c):
    await asyncio.sleep(0)
    return 5


@pytest.mark.parametrize(
    ("function", "code"),
    [(lambda c: None, 0), (lambda c: 3, 3), (lambda c: sys.exit(4), 4), (lambda c: sys.exit("why"), 1), (awaited, 5)],
)
def test_the_result_is_the_exit_code(kube, function, code):
    kube.container(image="web")(function)
    run(kube, task())
    assert exit_code(kube) == code


def test_a_job_is_retried_until_its_function_succeeds(kube):
    codes = [0, 3, 3]
    kube.container(image="web")(lambda c: codes.pop())
    run(kube, job())
    kube.clock.advance(60)
    assert (status(kube, "job")["failed"], status(kube, "job")["succeeded"]) == (2, 1)


def test_sleep_follows_the_clusters_clock(kube):
    @kube.container()
    def ticker(c):
        for tick in range(3):
            c.sleep(100)
            c.log(tick)

    run(kube, task())
    kube.clock.advance(250)
    assert log(kube) == "0\n1\n"
    kube.clock.advance(50)
    assert exit_code(kube) == 0


@pytest.mark.parametrize(("needs", "code"), [(None, 143), (200, 0), (400, 137)])
def test_a_function_is_told_to_stop_and_has_its_grace_period(kube, needs, code):
    @kube.container()
    def server(c):
        try:
            c.wait()
        except kubesim.Terminated:
            if needs is None:
                raise
            c.sleep(needs)

    manifest = pod(terminationGracePeriodSeconds=300)
    manifest["metadata"]["finalizers"] = ["example.com/keep"]
    run(kube, manifest)
    kube.delete("pod", "web")
    kube.clock.advance(310)
    assert exit_code(kube) == code


def test_the_kubeconfig_is_the_service_accounts(kube):
    with Api(entered(kube, pod()).kubeconfig) as api:
        refusal = api.get("/api/v1/namespaces/default/secrets")
    assert (refusal.code, "system:serviceaccount:default:default" in refusal["message"]) == (403, True)


def test_a_function_may_call_the_cluster_and_wait_for_it(kube):
    @kube.container()
    def reader(c):
        kube.settle()
        c.log(kube.wait_for("configmap", "go", timeout=60)["data"]["word"])

    run(kube, task())
    kube.create(config_map("go", word="hello"))
    kube.wait_for("pod", "web", "jsonpath={.status.phase}=Succeeded")
    assert log(kube) == "hello\n"


@pytest.mark.parametrize(
    "wait",
    [
        lambda kube: kube.settle(),
        lambda kube: kube.clock.advance(1),
        lambda kube: kube.wait_for("secret", "never", timeout=600),
    ],
)
def test_an_exception_is_raised_once_by_the_next_wait(kube, wait):
    kube.container()(lambda c: {}["missing"])
    kube.create(task())

    with pytest.raises(KeyError, match="in container main of pod default/web"):
        wait(kube)

    kube.settle()
    assert (exit_code(kube), log(kube).endswith("KeyError: 'missing'\n")) == (1, True)


def cancelled(c):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda c: pytest.fail("no"), pytest.fail.Exception),
        (lambda c: "done", TypeError),
        (cancelled, asyncio.CancelledError),
    ],
)
def test_no_way_of_failing_harms_the_cluster(kube, function, error):
    kube.container()(function)
    with pytest.raises(error):
        run(kube, task())
    assert exit_code(kube) == 1


def test_a_removed_function_runs_no_new_container(kube):
    with kube.container(image="web")(lambda c: 3):
        run(kube, task("during"))
    run(kube, task("after"))
    assert (exit_code(kube, "during"), exit_code(kube, "after")) == (3, 0)


def test_settle_names_a_function_that_blocks_and_close_leaves_it():
    release = threading.Event()
    with kubesim.Cluster() as kube:

        @kube.container()
        def stuck(c):
            kube.create(config_map("started"))
            release.wait()

        kube.create(pod())
        kube.wait_for("configmap", "started")
        with pytest.raises(TimeoutError, match="stuck in container main of pod default/web"):
            kube.settle(timeout=0.2)
    release.set()


def spin(c):
    c.listen(80)
    while True:
        time.sleep(0.001)


def ignore(c):
    while True:
        try:  # noqa: SIM105
            c.wait()
        except kubesim.Terminated:
            pass


@pytest.mark.parametrize("function", [spin, ignore, lambda c: c.sleep(1e6), lambda c: c.listen(80).accept()])
def test_closing_ends_the_threads(function):
    with kubesim.Cluster() as kube:
        kube.container()(function)
        run(kube, pod())
        started = threads()
    for thread in started:
        thread.join(30)
    assert started and not threads()


def test_functions_past_the_limit_wait(kube, monkeypatch):
    monkeypatch.setattr("kubesim.containers.functions.runtime.MAX_RUNNING", 1)
    kube.container()(lambda c: c.wait())
    run(kube, pod("first"))
    run(kube, pod())
    assert "functions at once" in state(kube)["waiting"]["message"]


def test_a_function_needs_the_kubelet(bare):
    with pytest.raises(ValueError, match="do not include the kubelet"):
        bare.container(image="web")


def test_on_exec_answers_the_probes_and_hooks_of_a_scripted_container(kube):
    healthy, asked = threading.Event(), []

    @kube.on_exec(image="web")
    def shell(c):
        asked.append([*c.argv, c.env["WHO"]])
        return 0 if c.argv == ["hello"] or healthy.is_set() else 1

    container = {
        "env": [{"name": "WHO", "value": "me"}],
        "readinessProbe": {"exec": {"command": ["check"]}},
        "lifecycle": {"postStart": {"exec": {"command": ["hello"]}}},
    }
    run(kube, pod(container=container))
    assert conditions(kube, "pod")["Ready"] == "False ContainersNotReady"
    healthy.set()
    kube.clock.advance(11)
    assert (conditions(kube, "pod")["Ready"], asked[:2]) == ("True", [["hello", "me"], ["check", "me"]])
