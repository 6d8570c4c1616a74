"""Choosing a version and its feature gates."""

from contextlib import ExitStack

import pytest

import kubesim

from support.workloads import pod


def test_clusters_of_different_versions_live_in_one_process():
    with ExitStack() as stack:
        clusters = [
            stack.enter_context(kubesim.Cluster(kubernetes_version=version, controllers="none"))
            for version in ("1.33", "v1.34.1", None)
        ]
        assert [cluster.kubernetes_version for cluster in clusters] == ["1.33", "1.34", "1.34"]
        assert clusters[1].list("resourceclaims") == []
        with pytest.raises(kubesim.ApiError, match="doesn't have a resource type"):
            clusters[0].list("resourceclaims")


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"kubernetes_version": "1.20"}, "choose from 1.33, 1.34, 1.35, 1.36"),
        ({"feature_gates": {"Nonsense": True}}, "unrecognized feature gate: Nonsense"),
        ({"kubernetes_version": "1.33", "feature_gates": "EnvFiles=true"}, "unrecognized feature gate: EnvFiles"),
        ({"feature_gates": "SidecarContainers=false"}, "SidecarContainers to false, feature is locked to true"),
        ({"feature_gates": "StorageVersionAPI=true"}, "does not simulate the feature gate StorageVersionAPI"),
        ({"feature_gates": "WatchList"}, "missing bool value for WatchList"),
        ({"feature_gates": "WatchList=maybe"}, "invalid value of WatchList=maybe"),
        ({"feature_gates": {"WatchList": "false"}}, "invalid value of WatchList='false'"),
    ],
)
def test_what_cannot_be_served_is_refused_before_a_file_is_made(options, why, tmp_path):
    with pytest.raises(ValueError, match=why):
        kubesim.Cluster(data=tmp_path / "data", **options)
    assert not list(tmp_path.iterdir())


def test_any_gate_may_be_set_to_its_default():
    kubesim.Cluster(controllers="none", feature_gates="kube:SidecarContainers=true,StorageVersionAPI=false").close()


def test_a_gate_that_is_off_drops_its_fields_unless_the_object_has_them(tmp_path):
    limits = {"limits": {"cpu": "1"}}
    with kubesim.Cluster(controllers="none", data=tmp_path / "data") as cluster:
        cluster.create(pod("old", resources=limits))
    with kubesim.Cluster(controllers="none", data=tmp_path / "data", feature_gates={"PodLevelResources": False}) as off:
        assert "resources" not in off.create(pod("new", resources=limits))["spec"]
        assert "resources" in off.patch("pod", "old", {"metadata": {"labels": {"a": "b"}}})["spec"]
