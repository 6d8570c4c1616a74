import pytest

from support.functions import mounting
from support.objects import config_map
from support.workloads import conditions, events, pod, pod_names, requesting, run, status, template, workload


def main_container(kube, name="web"):
    return status(kube, "pod", name)["containerStatuses"][0]


def summary(kube):
    ((state, details),) = main_container(kube)["state"].items()
    return status(kube, "pod")["phase"], conditions(kube, "pod")["Ready"], details.get("reason", state)


RUNNING = ("Running", "True", "running")
CRASHING = ("Running", "False ContainersNotReady", "CrashLoopBackOff")


@pytest.mark.parametrize(
    ("policy", "outcome", "expected"),
    [
        ("Always", None, RUNNING),
        ("OnFailure", None, ("Succeeded", "False PodCompleted", "Completed")),
        ("Never", "Running", RUNNING),
        ("Always", "NotReady", ("Running", "False ContainersNotReady", "running")),
        ("Always", "Succeeded", ("Succeeded", "False PodCompleted", "Completed")),
        ("Always", "Failed", ("Failed", "False PodFailed", "Error")),
        ("Always", "CrashLoopBackOff", CRASHING),
        ("Always", "OOMKilled", CRASHING),
        ("Never", "OOMKilled", ("Failed", "False PodFailed", "OOMKilled")),
        ("Always", "ImagePullBackOff", ("Pending", "False ContainersNotReady", "ImagePullBackOff")),
        ("Always", "Exploded", ("Pending", "False ContainersNotReady", "CreateContainerConfigError")),
    ],
)
def test_outcome_decides_the_status(kube, policy, outcome, expected):
    run(kube, pod(outcome=outcome, restartPolicy=policy))
    assert summary(kube) == expected


@pytest.mark.parametrize(
    ("rule", "is_hit"),
    [
        ({"name": "w*"}, True),
        ({"name": "w"}, False),
        ({"image": "web"}, True),
        ({"image": "web:2"}, False),
        ({"labels": "app in (web,db)", "namespace": "default"}, True),
        ({"labels": "app=web", "namespace": "other"}, False),
    ],
)
def test_rule_changes_the_pods_that_it_matches_until_it_is_cleared(kube, rule, is_hit):
    run(kube, pod())
    kube.set_outcome("CrashLoopBackOff", **rule)
    kube.settle()
    assert summary(kube) == (CRASHING if is_hit else RUNNING)
    kube.clear_outcomes()
    kube.settle()
    assert summary(kube) == RUNNING


@pytest.mark.parametrize(("outcome", "labels", "complaint"), [("Gone", "", "choose from"), ("Failed", "a in", "parse")])
def test_bad_rule_is_refused(kube, outcome, labels, complaint):
    with pytest.raises(ValueError, match=complaint):
        kube.set_outcome(outcome, labels=labels)


def test_crash_loop_backs_off_up_to_five_minutes(kube):
    run(kube, pod(outcome="OOMKilled"))
    assert main_container(kube)["restartCount"] == 1
    kube.clock.advance(10 + 20 + 40 + 80 + 160 + 300 + 100)
    container = main_container(kube)
    assert container["restartCount"] == 7
    assert container["state"]["waiting"]["message"].startswith("back-off 5m0s")
    assert container["lastState"]["terminated"]["exitCode"] == 137


def test_failed_replica_is_replaced_once_and_then_crash_loops(kube):
    run(kube, workload("Deployment"))
    kube.set_outcome("Failed")
    kube.settle()
    assert sorted(found["status"]["phase"] for found in kube.list("pods")) == ["Failed", "Running"]
    assert conditions(kube, "deployment")["Available"] == "False MinimumReplicasUnavailable"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (
            {
                "volumes": [{"name": "v", "configMap": {"name": "conf", "items": [{"key": "a", "path": "a"}]}}],
                "container": {"volumeMounts": [{"name": "v", "mountPath": "/v"}]},
            },
            "ContainerCreating",
        ),
        (
            {"container": {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "conf", "key": "a"}}}]}},
            "CreateContainerConfigError",
        ),
    ],
)
def test_pod_waits_for_its_config_map_and_the_key_in_it(kube, options, reason):
    run(kube, pod(**options))
    assert summary(kube)[::2] == ("Pending", reason)
    run(kube, config_map("conf", b="1"))
    assert summary(kube)[::2] == ("Pending", reason)
    kube.patch("configmap", "conf", {"data": {"a": "1"}})
    kube.settle()
    assert summary(kube) == RUNNING


def test_only_a_secret_that_is_not_optional_holds_a_pod_back(kube):
    run(kube, mounting({"name": "v", "secret": {"secretName": "tls"}}))
    run(kube, pod("lax", container={"envFrom": [{"secretRef": {"name": "tls", "optional": True}}]}))
    assert events(kube, "FailedMount") == ['MountVolume.SetUp failed for volume "v" : secret "tls" not found']
    assert status(kube, "pod", "lax")["phase"] == "Running"


def test_init_containers_end_and_sidecars_stay(kube):
    sidecar = {"name": "proxy", "image": "proxy", "restartPolicy": "Always"}
    run(kube, pod(initContainers=[{"name": "setup", "image": "setup"}, sidecar]))
    assert [list(found["state"]) for found in status(kube, "pod")["initContainerStatuses"]] == [
        ["terminated"],
        ["running"],
    ]
    assert summary(kube) == RUNNING


def test_readiness_gate_has_the_last_word(kube):
    run(kube, pod(readinessGates=[{"conditionType": "example.com/open"}]))
    assert conditions(kube, "pod")["Ready"] == "False ReadinessGatesNotReady"
    opened = {"status": {"conditions": [{"type": "example.com/open", "status": "True"}]}}
    kube.patch("pod", "web", opened, type="strategic", subresource="status")
    kube.settle()
    assert summary(kube) == RUNNING


def test_new_image_restarts_the_container_and_a_resize_does_not(kube):
    run(kube, pod(container=requesting(cpu="1")))
    for subresource, edit in (("resize", requesting(cpu="2")), ("", {"image": "web:2"})):
        patch = {"spec": {"containers": [{"name": "main", **edit}]}}
        kube.patch("pod", "web", patch, type="strategic", subresource=subresource)
        kube.settle()
    container = main_container(kube)
    assert (container["image"], container["restartCount"], container["allocatedResources"]) == (
        "web:2",
        1,
        {"cpu": "2"},
    )


def test_pod_fails_at_its_deadline(kube):
    run(kube, pod(activeDeadlineSeconds=600))
    kube.clock.advance(500)
    assert summary(kube) == RUNNING
    kube.clock.advance(100)
    assert (status(kube, "pod")["phase"], status(kube, "pod")["reason"]) == ("Failed", "DeadlineExceeded")


def test_deleted_pod_goes_without_waiting_out_its_grace_period(kube):
    run(kube, pod())
    kube.delete("pod", "web")
    kube.settle()
    assert pod_names(kube) == []


@pytest.mark.kubesim(service_cluster_ip_range="10.96.0.0/16,fd00:96::/112")
def test_pods_get_addresses_of_their_own_in_each_family(kube):
    run(kube, workload("Deployment", template(), replicas=3), pod("host", hostNetwork=True))
    addresses = [entry["ip"] for found in kube.list("pods", labels="app=web") for entry in found["status"]["podIPs"]]
    assert len(set(addresses)) == 6
    assert status(kube, "pod", "host")["podIP"] == status(kube, "node", "node-0")["addresses"][0]["address"]
