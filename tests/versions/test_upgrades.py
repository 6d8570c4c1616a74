"""Data files and snapshots know their version of Kubernetes."""

import pytest

import kubesim

from support.objects import names
from support.workloads import run, workload

EDIT = "system:aggregate-to-edit"


def groups_in(role):
    return {group for rule in role["rules"] for group in rule["apiGroups"]}


def saved(sort, path, version, prepare=lambda cluster: None, **options):
    with kubesim.Cluster(kubernetes_version=version, data=path if sort == "data" else None, **options) as cluster:
        result = prepare(cluster)
        if sort == "snapshot":
            cluster.snapshot(path)
    return result


@pytest.fixture(params=["data", "snapshot"])
def sort(request):
    return request.param


def test_it_opens_with_its_own_version_and_never_with_an_older_one(sort, tmp_path):
    path = tmp_path / sort
    saved(sort, path, "1.35", controllers="none")
    before = path.read_bytes()
    with pytest.raises(kubesim.StorageError, match=r"is of Kubernetes 1\.35, and 1\.34 is older"):
        kubesim.Cluster(kubernetes_version="1.34", **{sort: path})
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    with kubesim.Cluster(controllers="none", **{sort: path}) as cluster:
        assert cluster.kubernetes_version == "1.35"


def test_an_upgrade_renews_the_default_objects_and_keeps_what_users_added(sort, tmp_path):
    def customize(cluster):
        role = cluster.get("clusterrole", EDIT)
        assert "resource.k8s.io" not in groups_in(role)
        role["rules"].append({"apiGroups": ["example.com"], "resources": ["widgets"], "verbs": ["get"]})
        cluster.update(role)
        opted_out = {"rbac.authorization.kubernetes.io/autoupdate": "false"}
        cluster.patch("clusterrole", "system:aggregate-to-view", {"metadata": {"annotations": opted_out}})
        assert "endpoint-controller" in names(cluster.list("flowschemas"))

    saved(sort, tmp_path / sort, "1.33", customize, controllers="none")
    with kubesim.Cluster(kubernetes_version="1.34", controllers="none", **{sort: tmp_path / sort}) as cluster:
        assert groups_in(cluster.get("clusterrole", EDIT)) >= {"resource.k8s.io", "example.com"}
        assert "resource.k8s.io" not in groups_in(cluster.get("clusterrole", "system:aggregate-to-view"))
        with kubesim.Cluster(controllers="none") as new:
            for resource in ("clusterroles", "clusterrolebindings", "flowschemas", "apiservices"):
                assert names(cluster.list(resource)) == names(new.list(resource))


def test_an_upgrade_restarts_no_pod_and_cannot_be_undone(tmp_path):
    def pods(cluster):
        cluster.settle()
        return {pod["metadata"]["uid"] for pod in cluster.list("pods")}

    def start(cluster):
        run(cluster, *(workload(kind, name=kind.lower()) for kind in ("Deployment", "StatefulSet", "DaemonSet")))
        assert cluster.get("deploy", "deployment")["spec"]["template"]["metadata"]["creationTimestamp"] is None
        return pods(cluster)

    before = saved("data", tmp_path / "data", "1.33", start)
    with kubesim.Cluster(kubernetes_version="1.35", data=tmp_path / "data") as cluster:
        assert pods(cluster) == before and len(before) == 3
        assert "creationTimestamp" not in cluster.get("deploy", "deployment")["spec"]["template"]["metadata"]
        assert cluster.get("node", "node-0")["status"]["nodeInfo"]["kubeletVersion"].startswith("v1.35.")
    with pytest.raises(kubesim.StorageError, match=r"is of Kubernetes 1\.35"):
        kubesim.Cluster(kubernetes_version="1.33", data=tmp_path / "data")


def test_a_restore_upgrades_an_older_snapshot_and_refuses_a_newer_one():
    with (
        kubesim.Cluster(kubernetes_version="1.33", controllers="none") as old,
        kubesim.Cluster(controllers="none") as new,
    ):
        with pytest.raises(kubesim.StorageError, match=r"the snapshot is of Kubernetes 1\.34"):
            old.restore(new.snapshot())
        new.restore(old.snapshot())
        assert "resource.k8s.io" in groups_in(new.get("clusterrole", EDIT))
