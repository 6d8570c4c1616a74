import kubesim

from support.consumers import claim, core, pod, service
from support.objects import config_map, deployment, names, widget, widget_definition


def test_deleted_namespace_takes_everything_with_it(kube):
    kube.create(widget_definition())
    kube.create(core("Namespace", "shop"))
    mounted = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    kube.apply([deployment(replicas=3), service(), claim(), pod("db", volumes=mounted), widget("a")], namespace="shop")
    kube.create(config_map("elsewhere"))
    kube.settle()

    kube.delete("namespace", "shop")
    kube.clock.advance(60)

    assert "shop" not in names(kube.list("namespaces"))
    for resource in ("pods", "deployments", "endpointslices", "widgets", "pvc", "pv", "events", "serviceaccounts"):
        assert kube.list(resource, "shop") == [], resource
    assert "elsewhere" in names(kube.list("configmaps"))


def test_refused_deletion_is_reported_and_tried_again(kube):
    kube.create(core("Namespace", "shop"))
    kube.create(core("Secret", "kept"), "shop")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["secrets"]}
    admission = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "keep"}}
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false", "message": "stay"}],
    }
    kube.create(admission | {"kind": "ValidatingAdmissionPolicy", "spec": policy})
    binding = {"policyName": "keep", "validationActions": ["Deny"]}
    kube.create(admission | {"kind": "ValidatingAdmissionPolicyBinding", "spec": binding})

    kube.delete("namespace", "shop")
    kube.settle()

    (trouble,) = (found for found in kube.get("ns", "shop")["status"]["conditions"] if found["status"] == "True")
    assert (trouble["reason"], trouble["message"].endswith("stay")) == ("ContentDeletionFailed", True)
    kube.delete("validatingadmissionpolicybinding", "keep")
    kube.settle()
    assert "shop" not in names(kube.list("namespaces"))


def test_new_cluster_is_furnished_and_leaves_its_controllers_nothing_to_do(kube):
    def furniture():
        return [kube.list(resource, None, fields="metadata.namespace!=new") for resource in ("sa", "configmaps")]

    before, roles = furniture(), kube.list("clusterroles")
    assert names(before[0]) == ["default"] * 4

    kube.create(core("Namespace", "new"))
    kube.create({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "zzz"}})
    kube.settle()

    assert furniture() == before
    assert kube.list("clusterroles")[:-1] == roles


def test_cluster_from_a_snapshot_publishes_its_own_authority(kube):
    with kubesim.Cluster(snapshot=kube.snapshot()) as other:
        other.settle()
        bundles = [cluster.get("configmap", "kube-root-ca.crt")["data"]["ca.crt"] for cluster in (kube, other)]
    assert bundles[0] != bundles[1]
    assert bundles[1].startswith("-----BEGIN CERTIFICATE-----")


def test_aggregated_roles_survive_a_restart(tmp_path):
    with kubesim.Cluster(data=tmp_path / "db") as first:
        admin = first.get("clusterrole", "admin")
    with kubesim.Cluster(data=tmp_path / "db", controllers="none") as second:
        assert admin["rules"]
        assert second.get("clusterrole", "admin") == admin
