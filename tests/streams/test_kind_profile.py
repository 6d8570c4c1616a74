import json
import subprocess

import pytest

import kubesim

from support.programs import kubesim as command
from support.programs import require


@pytest.fixture(scope="module")
def kind():
    with kubesim.Cluster(profile="kind") as cluster:
        yield cluster


def names(cluster, resource):
    return {obj["metadata"]["name"] for obj in cluster.list(resource, namespace="kube-system")}


def test_system_objects_are_there_and_running_from_the_start(kind):
    pods = kind.list("pods", namespace="kube-system")

    assert {(pod["status"]["phase"], pod["spec"]["nodeName"]) for pod in pods} == {("Running", "kind-control-plane")}
    assert len(pods) == 8
    assert "etcd-kind-control-plane" in names(kind, "pods")
    assert {"coredns", "kubeadm-config", "kube-proxy", "kubelet-config"} <= names(kind, "configmaps")
    assert kind.get("services", "kube-dns", namespace="kube-system")["spec"]["clusterIP"] == "10.96.0.10"


def test_admin_has_a_client_certificate_and_may_do_anything(kind):
    require("kubectl")
    kubectl = ["kubectl", f"--kubeconfig={kind.kubeconfig}", "--context=kind-kind", "auth"]

    user = json.loads(subprocess.check_output([*kubectl, "whoami", "-ojson"]))["status"]["userInfo"]

    assert (user["username"], user["groups"][0]) == ("kubernetes-admin", "kubeadm:cluster-admins")
    assert subprocess.check_output([*kubectl, "can-i", "*", "*"]) == b"yes\n"


def test_commands_and_default_clients_find_it(kind):
    from kubernetes import client

    assert command("requests", "--kubeconfig", kind.kubeconfig).returncode == 0
    with kind.as_default():
        assert client.CoreV1Api().list_node().items[0].metadata.name == "kind-control-plane"


def test_with_workers_the_control_plane_is_tainted():
    with kubesim.Cluster(profile="kind", nodes=3) as cluster:
        taints = {node["metadata"]["name"]: len(node["spec"].get("taints", ())) for node in cluster.list("nodes")}

    assert taints == {"kind-control-plane": 1, "kind-worker": 0, "kind-worker2": 0}


def test_metrics_are_served_only_on_request(kind):
    with pytest.raises(kubesim.ApiError, match="resource type"):
        kind.list("nodes.metrics.k8s.io")
    with kubesim.Cluster(profile="kind", default_usage="cpu=10m") as cluster:
        assert len(cluster.list("nodes.metrics.k8s.io")) == 1


def test_unknown_profile_is_refused():
    with pytest.raises(ValueError, match="no profile 'k3s'"):
        kubesim.Cluster(profile="k3s")
