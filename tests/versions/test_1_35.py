"""The gates of 1.35 in both positions, and what its nodes and controllers do. Its API is in parity/versions."""

import pytest

import kubesim

from support.consumers import claim
from support.functions import entered, mounting, state
from support.workloads import events, pod, requesting, run, states, status, template, workload

pytestmark = pytest.mark.kubesim(kubernetes_version="1.35")

SCRATCH = {"name": "scratch", "emptyDir": {}}
FROM_FILE = {"name": "MODE", "valueFrom": {"fileKeyRef": {"volumeName": "scratch", "path": "env", "key": "MODE"}}}


@pytest.mark.parametrize(
    ("gate", "manifest", "trace"),
    [
        ("ContainerRestartRules", pod(container={"restartPolicy": "OnFailure"}), "OnFailure"),
        ("EnvFiles", pod(container={"env": [FROM_FILE]}, volumes=[SCRATCH]), "fileKeyRef"),
        ("HostnameOverride", pod(hostnameOverride="db.example.com"), "db.example.com"),
        ("ImageVolume", pod(volumes=[{"name": "data", "image": {"reference": "models:1"}}]), "models:1"),
    ],
)
def test_a_pods_field_goes_with_its_gate(gate, manifest, trace):
    def is_kept(version, switch):
        with kubesim.Cluster(kubernetes_version=version, feature_gates={gate: switch}, controllers="none") as cluster:
            try:
                return trace in str(cluster.create(manifest)["spec"])
            except kubesim.ApiError as error:  # a variable that has lost its only source
                assert "must specify one of" in str(error)
                return False

    assert (is_kept("1.34", True), is_kept("1.35", False)) == (True, False)


def reading_from(kube, text):
    @kube.container(container="setup")
    def write(c):
        c.path("/scratch/env").write_text(text)

    setup = {"name": "setup", "image": "setup", "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]}
    return mounting(SCRATCH, container={"env": [FROM_FILE]}, initContainers=[setup])


def test_a_variable_is_read_from_the_file_that_an_init_container_wrote(kube):
    manifest = reading_from(kube, "# settings\r\n\n OTHER='MODE=\nno'\nMODE='fast\n#1' # why\nMODE='later'")
    assert entered(kube, manifest).env["MODE"] == "fast\n#1"


@pytest.mark.parametrize(
    ("text", "why"), [("OTHER='1'", 'key "MODE" not found in file "env"'), ("MODE=bare", "couldn't parse env file")]
)
def test_a_container_waits_for_a_variable_that_its_file_lacks(kube, text, why):
    manifest = reading_from(kube, text)
    kube.container(container="main")(lambda c: None)
    run(kube, manifest)
    assert state(kube)["waiting"]["reason"] == "CreateContainerConfigError"
    assert why in state(kube)["waiting"]["message"]


def test_a_container_has_the_overridden_hostname(kube):
    assert entered(kube, pod(hostname="db", hostnameOverride="db.example.com")).env["HOSTNAME"] == "db.example.com"


@pytest.mark.parametrize(("cpu", "replicas"), [("52m", 5), ("30m", 4), ("20m", 2)])
def test_an_autoscaler_keeps_to_its_own_tolerances(kube, cpu, replicas):
    target = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "maxReplicas": 9,
        "metrics": [{"type": "Resource", "resource": target}],
        "behavior": {"scaleUp": {"tolerance": "0"}, "scaleDown": {"tolerance": "0.5", "stabilizationWindowSeconds": 0}},
    }
    hpa = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}, "spec": spec}
    run(kube, workload("Deployment", template(container=requesting(cpu="100m")), replicas=4), hpa)
    kube.set_usage(cpu=cpu)
    kube.clock.advance(0)
    assert status(kube, "deployment")["readyReplicas"] == replicas


def test_a_pod_that_waits_for_its_volume_names_its_node(kube):
    late = {"provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"}
    run(kube, {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "late"}, **late})
    run(
        kube,
        claim(storageClassName="late"),
        pod(volumes=[{"name": "d", "persistentVolumeClaim": {"claimName": "data"}}]),
    )
    assert status(kube, "pod")["nominatedNodeName"] == "node-0"


def restarting_on(code):
    return [{"action": "Restart", "exitCodes": {"operator": "In", "values": [code]}}]


@pytest.mark.parametrize(
    ("pods_policy", "own", "phase", "restarts"),
    [
        ("Never", {"restartPolicy": "Never", "restartPolicyRules": restarting_on(42)}, "Succeeded", 2),
        ("Never", {"restartPolicy": "Never", "restartPolicyRules": restarting_on(1)}, "Failed", 0),
        ("Never", {"restartPolicy": "Always"}, "Running", 2),
        ("Always", {"restartPolicy": "Never"}, "Failed", 0),
    ],
)
def test_a_containers_own_rules_and_policy_decide_on_a_restart(kube, pods_policy, own, phase, restarts):
    kube.set_outcome("Failed", exit_code=42, times=2)
    run(kube, pod(restartPolicy=pods_policy, container=own))
    kube.clock.advance(20)
    found = status(kube, "pod")
    assert (found["phase"], found["containerStatuses"][0]["restartCount"]) == (phase, restarts)


def test_an_init_container_that_is_tried_once_fails_a_pod_that_always_restarts(kube):
    kube.set_outcome("Failed", container="setup")
    run(kube, pod(initContainers=[{"name": "setup", "image": "setup", "restartPolicy": "Never"}]))
    assert (status(kube, "pod")["phase"], states(kube)["setup"]) == ("Failed", "Error")
    assert events(kube, "Created") + events(kube, "Started") == ["Container created", "Container started"]


def test_a_replica_counts_as_terminating_until_it_has_stopped(kube):
    kube.set_outcome("Running", stops_after=20)
    run(kube, workload("Deployment", replicas=3))
    kube.patch("deployment", "web", {"spec": {"replicas": 1}})
    counts = []
    for seconds in (1, 20):
        kube.clock.advance(seconds)
        counts.append(status(kube, "deployment")["terminatingReplicas"])
    assert counts == [2, 0]
