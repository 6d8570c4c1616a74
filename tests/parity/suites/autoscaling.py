"""HorizontalPodAutoscaler, the built-in kind that is served in two versions of different shape."""

import json

from ._protocol import given, ok

V1, V2 = (f"/apis/autoscaling/{version}/namespaces/{{ns}}/horizontalpodautoscalers" for version in ("v1", "v2"))
IN_V1, IN_V2 = f"{V1}/subject", f"{V2}/subject"
WEB = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
ANNOTATION = "autoscaling.alpha.kubernetes.io/"
CONDITION = {"type": "AbleToScale", "status": "True", "reason": "Ready", "lastTransitionTime": "2001-02-03T04:05:06Z"}


def _autoscaler(version, name="subject", **spec):
    spec = {"scaleTargetRef": WEB, "maxReplicas": 5, **spec}
    return {
        "apiVersion": f"autoscaling/{version}",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": name},
        "spec": spec,
    }


def _v1(name="subject", **spec):
    return _autoscaler("v1", name, **spec)


def _v2(name="subject", **spec):
    return _autoscaler("v2", name, **spec)


def _metric(kind, **source):
    return {"type": kind, kind[0].lower() + kind[1:]: source}


def _utilization(percent):
    return {"type": "Utilization", "averageUtilization": percent}


def _average(amount):
    return {"type": "AverageValue", "averageValue": amount}


def _policy(kind="Pods", value=1, seconds=60):
    return {"type": kind, "value": value, "periodSeconds": seconds}


CPU = _metric("Resource", name="cpu", target=_utilization(60))
MEMORY = _metric("Resource", name="memory", target=_average("1024Mi"))
CONTAINER = _metric("ContainerResource", name="cpu", container="main", target=_utilization(70))
PODS = _metric("Pods", metric={"name": "packets", "selector": {"matchLabels": {"way": "in"}}}, target=_average("1000"))
OBJECT = _metric("Object", describedObject=WEB, metric={"name": "hits"}, target={"type": "Value", "value": "10k"})
EXTERNAL = _metric("External", metric={"name": "queue"}, target=_average("0.5"))


def _seen_in_both(api, *metrics):
    given(api, V2, _v2(metrics=list(metrics)))
    api.get(IN_V1)


def _each_refused(api, field, *values):
    for value in values:
        api.post(V2, _v2(**{field: value}))


# Storage rules


def create_clears_the_status(api):
    status = {"status": {"currentReplicas": 2, "desiredReplicas": 3}}
    api.post(V1, _v1("one") | status)
    api.post(V2, _v2("two") | status)


def update_keeps_the_status(api):
    given(api, V2, _v2())
    ok(api.patch(f"{IN_V2}/status", {"status": {"desiredReplicas": 3}}))
    api.put(IN_V2, _v2(maxReplicas=9) | {"status": {"desiredReplicas": 8}})


def status_update_keeps_the_spec(api):
    given(api, V2, _v2())
    api.put(
        f"{IN_V2}/status",
        _v2(maxReplicas=9) | {"status": {"currentReplicas": 1, "desiredReplicas": 2, "observedGeneration": 1}},
    )


def update_needs_no_version_but_honours_one(api):
    created = given(api, V1, _v1())
    api.put(IN_V1, _v1(maxReplicas=6))
    api.put(IN_V1, created.body)


def update_creates_nothing(api):
    api.put(IN_V1, _v1())
    api.put(f"{IN_V2}/status", _v2())


def both_versions_are_one_collection(api):
    given(api, V1, _v1())
    api.post(V2, _v2())
    api.get(V2)
    api.delete(IN_V2)
    api.get(V1)


def watch_converts_to_its_own_version(api):
    start = given(api, V2, _v2()).version
    api.watch(V1, 1, lambda: api.patch(IN_V2, {"spec": {"metrics": [CPU, PODS]}}), resourceVersion=start)


def body_must_be_in_the_version_of_the_path(api):
    api.post(V1, _v2())
    api.post(V2, _v2(targetCPUUtilizationPercentage=50))


# Defaults


def defaults_from_v1(api):
    given(api, V1, _v1())
    api.get(IN_V2)


def defaults_from_v2(api):
    given(api, V2, _v2(metrics=[]))
    api.get(IN_V1)


def empty_behavior_is_filled_in(api):
    api.post(V2, _v2(behavior={}))


def partial_behavior_is_filled_in(api):
    behavior = {
        "scaleUp": {"policies": [_policy()]},
        "scaleDown": {"selectPolicy": "Disabled", "stabilizationWindowSeconds": 0},
    }
    api.post(V2, _v2(behavior=behavior))


def tolerance_is_dropped_while_its_feature_is_off(api):
    api.post(V2, _v2(behavior={"scaleUp": {"tolerance": "0.05"}}))


# Each type of metric, and how v1 shows it


def cpu_utilization_is_a_field_in_v1(api):
    _seen_in_both(api, CPU)


def resource_metric(api):
    _seen_in_both(api, MEMORY)


def container_resource_metric(api):
    _seen_in_both(api, CONTAINER)


def pods_metric(api):
    _seen_in_both(api, PODS)


def object_metric(api):
    _seen_in_both(api, OBJECT, _metric("Object", describedObject=WEB, metric={"name": "hits"}, target=_average("2")))


def external_metric(api):
    _seen_in_both(api, EXTERNAL, _metric("External", metric={"name": "queue"}, target={"type": "Value", "value": "30"}))


# Validation


def replica_bounds_are_validated(api):
    api.post(V2, _v2(maxReplicas=0))
    api.post(V2, _v2(minReplicas=6))
    api.post(V2, _v2(minReplicas=0, metrics=[EXTERNAL]))
    api.post(V1, _v1(targetCPUUtilizationPercentage=0))


def target_reference_is_validated(api):
    _each_refused(
        api, "scaleTargetRef", {}, WEB | {"name": "a/b"}, WEB | {"apiVersion": "a/b/c"}, WEB | {"apiVersion": ""}
    )


def metric_needs_the_one_source_that_its_type_names(api):
    _each_refused(api, "metrics", [{}], [{"type": "Weather"}], [{"type": "Pods"}], [PODS | CPU])


def metric_targets_are_validated(api):
    _each_refused(
        api,
        "metrics",
        [_metric("Resource", name="cpu", target={"type": "Utilization"})],
        [_metric("Resource", name="cpu", target=_utilization(50) | {"averageValue": "1"})],
        [_metric("ContainerResource", name="cpu", target=_utilization(50))],
        [_metric("Pods", metric={}, target=_average("-1"))],
        [_metric("External", metric={"name": "queue"}, target={"type": "Most", "value": "1", "averageValue": "1"})],
    )


def behavior_is_validated(api):
    rules = [
        {"stabilizationWindowSeconds": 3601},
        {"selectPolicy": "Mean"},
        {"policies": []},
        {"policies": [_policy("Nodes", 0, 1801)]},
    ]
    _each_refused(api, "behavior", *({"scaleDown": rule} for rule in rules))


def status_is_validated(api):
    given(api, V2, _v2())
    api.patch(f"{IN_V2}/status", {"status": {"currentReplicas": -1, "desiredReplicas": -1}})


# Through v1 and back


def metrics_and_behavior_survive_a_round_trip(api):
    given(api, V2, _v2(metrics=[CPU, PODS], behavior={"scaleDown": {"policies": [_policy()]}}))
    ok(api.put(IN_V1, ok(api.get(IN_V1)).body))
    api.get(IN_V2)


def update_in_v1_without_the_annotations_loses_them(api):
    given(api, V2, _v2(metrics=[MEMORY], behavior={}))
    ok(api.put(IN_V1, _v1(targetCPUUtilizationPercentage=40)))
    api.get(IN_V2)


def status_is_annotations_in_v1(api):
    given(api, V2, _v2())
    current = [_metric("Resource", name="cpu", current={"averageUtilization": 42, "averageValue": "100m"})]
    ok(
        api.patch(
            f"{IN_V2}/status", {"status": {"desiredReplicas": 2, "currentMetrics": current, "conditions": [CONDITION]}}
        )
    )
    api.get(IN_V1)


def annotations_are_read_in_v1_and_dropped_in_v2(api):
    metrics = json.dumps([_metric("Pods", metricName="packets", targetAverageValue="1k")])
    for path, make, name, text in ((V1, _v1, "read", metrics), (V1, _v1, "broken", "{"), (V2, _v2, "dropped", metrics)):
        given(api, path, make() | {"metadata": {"name": name, "annotations": {f"{ANNOTATION}metrics": text}}})
    api.get(V2)


def conflict_is_found_across_versions(api):
    ok(api.apply(IN_V1, _v1(targetCPUUtilizationPercentage=50), "alice"))
    api.apply(IN_V2, _v2(metrics=[CPU]), "bob")
    api.apply(IN_V2, _v2(metrics=[CPU]), "bob", force=True)


def pruning_across_versions(api):
    ok(api.apply(IN_V2, _v2(minReplicas=2, metrics=[CPU]), "alice"))
    api.apply(IN_V1, _v1(), "alice")
    api.get(IN_V2)


def update_takes_fields_across_versions(api):
    ok(api.apply(IN_V2, _v2(metrics=[CPU]), "alice"))
    api.patch(IN_V1, {"spec": {"targetCPUUtilizationPercentage": 30}}, fieldManager="bob")
    api.apply(IN_V2, _v2(metrics=[CPU]), "alice")


# Tables


def table_before_any_status(api):
    metrics = {"cpu": [CPU], "mixed": [MEMORY, CONTAINER, PODS], "others": [OBJECT, EXTERNAL], "pods": [PODS]}
    with api.unrecorded():
        given(api, V2, *(_v2(name, metrics=chosen) for name, chosen in metrics.items()))
    api.table(V2, includeObject="None")
    api.table(V1, includeObject="None")


def table_with_current_values(api):
    given(api, V2, _v2(minReplicas=2, metrics=[CPU, EXTERNAL]))
    current = [
        _metric("Resource", name="cpu", current={"averageUtilization": 42}),
        _metric("External", metric={"name": "queue"}, current={"averageValue": "250m"}),
    ]
    ok(
        api.patch(
            f"{IN_V2}/status", {"status": {"currentReplicas": 3, "desiredReplicas": 4, "currentMetrics": current}}
        )
    )
    api.table(IN_V2)
