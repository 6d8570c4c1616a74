import pytest

import kubesim

from support.consumers import PODS, core, pod, service
from support.http import Api
from support.objects import CONFIG_MAPS, config_map
from support.programs import kubesim as run_kubesim
from support.users import as_user, grant, rule


def cluster_with(*plugins):
    return kubesim.Cluster(controllers="none", enable_admission_plugins=plugins)


def refusal(cluster, obj, namespace="default"):
    with pytest.raises(kubesim.ApiError) as caught:
        cluster.create(obj, namespace)
    return caught.value.message


def test_disabled_plugins_do_nothing():
    with kubesim.Cluster(
        controllers="none", disable_admission_plugins="NamespaceLifecycle,DefaultTolerationSeconds"
    ) as cluster:
        assert cluster.create(config_map("a"), "missing")["metadata"]["namespace"] == "missing"
        assert "tolerations" not in cluster.create(pod())["spec"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"enable_admission_plugins": "Nope"}, 'enable-admission-plugins plugin "Nope" is unknown'),
        ({"disable_admission_plugins": "Nope"}, 'disable-admission-plugins plugin "Nope" is unknown'),
        ({"enable_admission_plugins": "Priority", "disable_admission_plugins": "Priority"}, "overlapped"),
        ({"enable_admission_plugins": "EventRateLimit"}, "does not implement the admission plugin EventRateLimit"),
    ],
)
def test_bad_choice_stops_the_start(options, why):
    with pytest.raises(ValueError, match=why):
        kubesim.Cluster(**options)


def test_command_line_names_the_unknown_plugin():
    done = run_kubesim("run", "--enable-admission-plugins", "AlwaysAdmit,Nope", "--", "true")
    assert done.returncode != 0
    assert '"Nope" is unknown' in done.stderr
    assert "Traceback" not in done.stderr


def test_images_are_always_pulled():
    with cluster_with("AlwaysPullImages") as cluster:
        assert cluster.create(pod())["spec"]["containers"][0]["imagePullPolicy"] == "Always"


def test_missing_namespace_is_provisioned():
    with cluster_with("NamespaceAutoProvision") as cluster:
        cluster.create(config_map("a"), "new")
        assert cluster.get("namespace", "new")["status"]["phase"] == "Active"


def test_pod_tolerates_the_devices_it_asks_for():
    with cluster_with("ExtendedResourceToleration") as cluster:
        spec = cluster.create(pod(container={"resources": {"limits": {"example.com/gpu": "1"}}}))["spec"]
        assert {"key": "example.com/gpu", "operator": "Exists", "effect": "NoSchedule"} in spec["tolerations"]


def test_namespace_imposes_a_node_selector():
    with cluster_with("PodNodeSelector") as cluster:
        cluster.create(
            core("Namespace", "fast", {"annotations": {"scheduler.alpha.kubernetes.io/node-selector": "disk=ssd"}})
        )
        assert cluster.create(pod(nodeSelector={"a": "b"}), "fast")["spec"]["nodeSelector"] == {"a": "b", "disk": "ssd"}
        assert "conflicts with its namespace" in refusal(cluster, pod("other", nodeSelector={"disk": "hdd"}), "fast")


ZONAL = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}}


@pytest.mark.parametrize(
    ("plugin", "obj", "why"),
    [
        ("AlwaysDeny", config_map("a"), "denying all modifications"),
        ("DenyServiceExternalIPs", service(externalIPs=["192.0.2.1"]), "Use of external IPs is denied"),
        ("LimitPodHardAntiAffinityTopology", pod(affinity=ZONAL), "only key kubernetes.io/hostname is allowed"),
    ],
)
def test_optional_plugin_refuses(plugin, obj, why):
    with cluster_with(plugin) as cluster:
        assert why in refusal(cluster, obj)


def test_blocking_an_owner_takes_the_right_to_its_finalizers():
    with cluster_with("OwnerReferencesPermissionEnforcement") as cluster, Api(cluster.kubeconfig) as api:
        uid = api.post(PODS, pod()).ok()["metadata"]["uid"]
        owner = {"apiVersion": "v1", "kind": "Pod", "name": "web", "uid": uid, "blockOwnerDeletion": True}
        owned = core("ConfigMap", "a", {"ownerReferences": [owner]})
        grant(api, "ann", rule("create", "configmaps"))
        grant(api, "bob", rule("create", "configmaps"), rule("update", "pods/finalizers"))

        assert "cannot set blockOwnerDeletion" in api.post(CONFIG_MAPS, owned, headers=as_user("ann"))["message"]
        assert api.post(CONFIG_MAPS, owned, headers=as_user("bob")).code == 201
