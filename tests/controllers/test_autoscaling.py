import subprocess

import pytest

from support.autoscalers import CPU, QUEUE, autoscaled, autoscaler, metric, replicas_after
from support.http import Api
from support.objects import widget, widget_definition
from support.programs import require
from support.workloads import conditions, events, pod, requesting, run, status, template, workload


def test_scales_up_under_load_and_down_after_the_window(kube):
    autoscaled(kube)
    kube.set_usage(cpu="500m", labels="app=web", total=True)
    assert replicas_after(kube, 0, 15, 15, 3600) == [4, 8, 10, 10]
    kube.set_usage(cpu="100m", labels="app=web", total=True)
    assert replicas_after(kube, 240) == [10]
    assert conditions(kube, "hpa")["AbleToScale"] == "True ScaleDownStabilized"
    assert replicas_after(kube, 60) == [2]
    assert events(kube, "SuccessfulRescale")[-1] == "New size: 2; reason: All metrics below target"


@pytest.mark.parametrize(("cpu", "replicas"), [("54m", 4), ("46m", 4), ("60m", 5), ("30m", 3)])
def test_small_differences_are_tolerated(kube, cpu, replicas):
    autoscaled(kube, replicas=4, behavior={"scaleDown": {"stabilizationWindowSeconds": 0}})
    kube.set_usage(cpu=cpu)
    assert replicas_after(kube, 0) == [replicas]


@pytest.mark.parametrize(
    ("source", "current"),
    [
        (metric("Resource", {"averageValue": "100Mi"}, name="memory"), {"averageValue": "150Mi"}),
        (metric("ContainerResource", {"averageValue": "20m"}, name="cpu", container="main"), {"averageValue": "30m"}),
        (metric("Pods", {"averageValue": "20"}, metric=QUEUE), {"averageValue": "30"}),
        (
            metric("Object", {"value": "20"}, metric=QUEUE, describedObject={"kind": "Service", "name": "a"}),
            {"value": "30"},
        ),
        (metric("External", {"averageValue": "10"}, metric=QUEUE), {"averageValue": "15"}),
    ],
)
def test_each_kind_of_metric(kube, source, current):
    kube.set_usage(cpu="30m", memory="150Mi")
    kube.set_metric("queue", 30)
    autoscaled(kube, source)
    assert replicas_after(kube, 0) == [3]
    (reading,) = status(kube, "hpa")["currentMetrics"]
    assert next(value for key, value in reading.items() if key != "type")["current"] == current


def test_missing_metric_lets_the_others_raise_the_count_but_not_lower_it(kube):
    autoscaled(kube, CPU, metric("External", {"averageValue": "10"}, metric=QUEUE))
    kube.set_usage(cpu="200m", total=True)
    assert replicas_after(kube, 600) == [4]
    kube.set_usage(cpu="0")
    assert replicas_after(kube, 600) == [4]
    assert conditions(kube, "hpa")["ScalingActive"] == "False FailedGetExternalMetric"
    kube.set_metric("queue", 30)
    assert replicas_after(kube, 600) == [3]


def test_pods_without_metrics_count_against_the_change(kube):
    autoscaled(kube, replicas=4)
    kube.set_usage(cpu="150m", name=kube.list("pods")[0]["metadata"]["name"])
    assert replicas_after(kube, 600) == [4]


def policy(kind, value):
    return {"type": kind, "value": value, "periodSeconds": 60}


@pytest.mark.parametrize(
    ("way", "rules", "counts"),
    [
        ("scaleUp", {"policies": [policy("Pods", 1)]}, [9, 9, 10]),
        ("scaleUp", {"policies": [policy("Pods", 1), policy("Percent", 25)]}, [10, 10, 13]),
        ("scaleUp", {"policies": [policy("Pods", 3), policy("Percent", 25)], "selectPolicy": "Min"}, [10, 10, 13]),
        ("scaleUp", {"stabilizationWindowSeconds": 60}, [8, 8, 14]),
        ("scaleDown", {"policies": [policy("Percent", 50)], "stabilizationWindowSeconds": 0}, [4, 4, 2]),
        ("scaleDown", {"selectPolicy": "Disabled", "stabilizationWindowSeconds": 0}, [8, 8, 8]),
    ],
)
def test_behavior_sets_the_pace(kube, way, rules, counts):
    kube.set_usage(cpu="50m")
    autoscaled(kube, replicas=8, maxReplicas=14, behavior={way: rules})
    kube.set_usage(cpu="200m" if way == "scaleUp" else "0")
    assert replicas_after(kube, 0, 30, 31) == counts
    assert conditions(kube, "hpa")["ScalingLimited"].startswith("True")


def test_custom_resource_is_scaled_once_its_kind_exists(kube):
    target = {"apiVersion": "example.com/v1", "kind": "Widget", "name": "one"}
    run(kube, autoscaler(scaleTargetRef=target, minReplicas=3))
    assert conditions(kube, "hpa") == {"AbleToScale": "False FailedGetScale"}
    definition = widget_definition()
    paths = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    definition["spec"]["versions"][0]["subresources"]["scale"] = paths
    run(kube, definition)
    run(kube, widget("one", size=1))
    assert kube.get("widget", "one")["spec"] == {"size": 3}


def test_two_autoscalers_of_one_target_both_stand_down(kube):
    autoscaled(kube)
    run(kube, autoscaler("rival"))
    kube.set_usage(cpu="1")
    assert replicas_after(kube, 60) == [2]
    assert conditions(kube, "hpa")["ScalingActive"] == "False AmbiguousSelector"


def test_utilization_needs_a_request(kube):
    kube.set_usage(cpu="1")
    autoscaled(kube, container=requesting(memory="1Mi"))
    assert "missing request for cpu in container main" in events(kube, "FailedGetResourceMetric")[0]


def test_the_metrics_kinds_are_in_the_openapi_documents(kube):
    with Api(kube.kubeconfig) as api:
        assert "io.k8s.metrics.v1beta1.PodMetrics" in api.get("/openapi/v2").ok()["definitions"]
        assert "/apis/metrics.k8s.io/v1beta1/nodes" in api.get("/openapi/v3/apis/metrics.k8s.io/v1beta1").ok()["paths"]


def test_kubectl_top_shows_what_was_set(kube):
    def top(what):
        printed = subprocess.check_output([require("kubectl"), "top", what, "--no-headers"], text=True, timeout=60)
        return [line.split() for line in printed.splitlines()]

    run(kube, pod("db"), pod("web"))
    kube.set_usage(cpu="200m", memory="1Gi")
    kube.set_usage(cpu=3, name="db")
    assert top("pods") == [["db", "3000m", "1024Mi"], ["web", "200m", "1024Mi"]]
    assert top("nodes") == [["node-0", "3200m", "10%", "2048Mi", "1%"]]
    kube.clear_usage()
    assert kube.list("pods.metrics.k8s.io") == []


@pytest.mark.parametrize(
    "usage", [{}, {"cpu": "lots"}, {"memory": "-1"}, {"cpu": "1e99"}, {"cpu": "1", "labels": "a in"}]
)
def test_bad_usage_is_refused(kube, usage):
    with pytest.raises(ValueError, match=r"cpu|memory|parse"):
        kube.set_usage(**usage)


@pytest.mark.parametrize(
    ("kind", "subject"), [("External", {}), ("Object", {"describedObject": {"kind": "Service", "name": "broker"}})]
)
def test_selected_series_of_a_metric_add_up(kube, kind, subject):
    selector = {"matchExpressions": [{"key": "queue", "operator": "In", "values": ["mail", "print"]}]}
    for queue, length in {"mail": 30, "print": 10, "other": 500}.items():
        kube.set_metric("queue", length, labels=f"queue={queue}")
    autoscaled(kube, metric(kind, {"averageValue": "10"}, metric=QUEUE | {"selector": selector}, **subject))
    assert replicas_after(kube, 60) == [4]


def test_autoscaler_takes_over_when_its_rival_for_the_same_pods_goes(kube):
    kube.set_usage(cpu="50m")
    autoscaled(kube)
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "canary"}
    run(kube, workload("Deployment", template(container=requesting(cpu="100m")), "canary"))
    run(kube, autoscaler("canary", scaleTargetRef=target))
    assert conditions(kube, "hpa")["ScalingActive"] == "False AmbiguousSelector"
    kube.delete("hpa", "canary")
    kube.settle()
    assert conditions(kube, "hpa")["ScalingActive"] == "True ValidMetricFound"


def test_utilization_beyond_what_a_status_can_hold(kube):
    kube.set_usage(cpu="1P")
    autoscaled(kube)
    assert status(kube, "hpa")["currentMetrics"][0]["resource"]["current"]["averageUtilization"] == 2**31 - 1
