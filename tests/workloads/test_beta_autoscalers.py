"""With the beta versions switched on, all four versions of an autoscaler are views of one object."""

import itertools

import pytest
from workloads.manifests import THEN, stored

import kubesim

from support.http import Api

VERSIONS = ("v1", "v2", "v2beta1", "v2beta2")
WEB = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
AVERAGE, TOTAL = {"type": "AverageValue", "averageValue": "3"}, {"type": "Value", "value": "4"}
HITS = {"name": "hits", "selector": {"matchLabels": {"a": "b"}}}
METRICS = [
    {"type": "Pods", "pods": {"metric": HITS, "target": AVERAGE}},
    {"type": "Object", "object": {"describedObject": WEB, "metric": HITS, "target": TOTAL}},
    {"type": "External", "external": {"metric": HITS, "target": TOTAL}},
    {"type": "External", "external": {"metric": HITS, "target": AVERAGE}},
    {"type": "ContainerResource", "containerResource": {"name": "cpu", "container": "main", "target": AVERAGE}},
    {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}}},
]
STATUS = {
    "desiredReplicas": 2,
    "currentMetrics": [{"type": "Pods", "pods": {"metric": HITS, "current": {"averageValue": "1"}}}],
    "conditions": [{"type": "AbleToScale", "status": "True", "lastTransitionTime": THEN}],
}


@pytest.fixture(scope="module")
def shared_cluster():
    switches = "autoscaling/v2beta1=true,autoscaling/v2beta2=true"
    with kubesim.Cluster(controllers="none", runtime_config=switches) as cluster:
        yield cluster


def at(version):
    return f"/apis/autoscaling/{version}/namespaces/{{ns}}/horizontalpodautoscalers/web"


def manifest(version, **spec):
    head = {"apiVersion": f"autoscaling/{version}", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}}
    return head | {"spec": {"scaleTargetRef": WEB, "maxReplicas": 5, **spec}}


def test_beta_versions_are_off_by_default(bare):
    with Api(bare.kubeconfig) as api:
        assert [entry["version"] for entry in api.get("/apis/autoscaling")["versions"]] == ["v2", "v1"]


@pytest.mark.parametrize("version", VERSIONS)
def test_writing_back_what_was_read_loses_nothing(api, version):
    changes = {"metadata.name": "web", "spec.metrics": METRICS, "spec.behavior.scaleDown.selectPolicy": "Min"}
    before = api.patch(f"{stored(api, 'horizontalpodautoscalers', changes)}/status", {"status": STATUS}).ok()

    for path in (at(version), f"{at(version)}/status"):
        api.put(path, api.get(path).ok()).ok()

    assert api.get(at("v2")).ok() == before


def test_average_of_an_object_survives_v2beta1(api):
    metrics = [{"type": "Object", "object": {"describedObject": WEB, "metric": HITS, "target": AVERAGE}}]
    api.apply(at("v2"), manifest("v2", metrics=metrics), "alice").ok()

    api.patch(at("v2beta1"), {"spec": {"maxReplicas": 9}}).ok()

    assert api.get(at("v2"))["spec"]["metrics"] == metrics


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(VERSIONS, 2)))
def test_ownership_holds_across_versions(api, first, second):
    api.apply(at(first), manifest(first, minReplicas=2), "alice").ok()

    assert api.apply(at(second), manifest(second, minReplicas=3), "bob").code == 409
    assert api.apply(at(second), manifest(second), "alice").ok()["spec"]["minReplicas"] == 1


@pytest.mark.parametrize("version", VERSIONS)
def test_each_endpoint_changes_and_owns_only_its_own_part(api, version):
    api.apply(at(version), manifest(version) | {"status": {"desiredReplicas": 7}}, "alice").ok()

    body = manifest(version, maxReplicas=9) | {"status": {"currentReplicas": 3}}
    hpa = api.apply(f"{at(version)}/status", body, "scaler").ok()

    owned = {entry["manager"]: [*entry["fieldsV1"]] for entry in hpa["metadata"]["managedFields"]}
    assert (hpa["spec"]["maxReplicas"], hpa["status"]["desiredReplicas"], hpa["status"]["currentReplicas"]) == (5, 0, 3)
    assert owned == {"alice": ["f:spec"], "scaler": ["f:status"]}


def test_beta_version_warns_that_it_is_gone(api):
    (warning,) = api.apply(at("v2beta2"), manifest("v2beta2"), "alice").warnings

    assert "deprecated in v1.23+, unavailable in v1.26+" in warning
