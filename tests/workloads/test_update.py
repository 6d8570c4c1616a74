"""What may change in a stored object, and what follows from a change."""

import pytest
from workloads.manifests import LATER, THEN, collection, faulty_fields, holding, nested, stored

RUNNING = {"startTime": THEN}
COMPLETE = RUNNING | {"completionTime": LATER, "conditions": holding("SuccessCriteriaMet", "Complete")}
DEVICE = {"driver": "a.io", "pool": "p", "device": "d"}
ALLOCATED = {"allocation": {"devices": {"results": [DEVICE | {"request": "gpu"}]}}}
CONSUMER = {"resource": "pods", "name": "web", "uid": "1"}


@pytest.mark.parametrize(
    ("plural", "changes", "field"),
    [
        ("deployments", {"spec.selector.matchExpressions": [{"key": "app", "operator": "Exists"}]}, "spec.selector"),
        ("statefulsets", {"spec.serviceName": "other"}, "spec"),
        ("controllerrevisions", {"data": None}, "data"),
        ("jobs", {"spec.completions": 2}, "spec.completions"),
        ("jobs", {"spec.template.spec.nodeSelector.pool": "a"}, "spec.template"),
        ("priorityclasses", {"value": 2}, "value"),
        ("runtimeclasses", {"handler": "other"}, "handler"),
        ("resourceclaims", {"spec.devices.requests": None}, "spec"),
        ("resourceslices", {"spec.nodeName": "other"}, "spec.nodeName"),
    ],
)
def test_immutable_field_cannot_change(api, plural, changes, field):
    assert faulty_fields(api.patch(stored(api, plural), nested(changes))) == {field}


@pytest.mark.parametrize(
    ("plural", "changes", "generation"),
    [
        ("deployments", {"metadata.labels.a": "b"}, 1),
        ("deployments", {"metadata.annotations.a": "b"}, 2),
        ("replicasets", {"metadata.annotations.a": "b"}, 1),
        ("cronjobs", {"spec.suspend": True}, 2),
        ("poddisruptionbudgets", {"spec.minAvailable": 2}, 2),
        ("priorityclasses", {"description": "mine"}, 1),
        ("resourceslices", {"spec.pool.generation": 7}, 2),
        ("horizontalpodautoscalers", {"spec.maxReplicas": 9}, None),
    ],
)
def test_generation_follows_what_was_asked_for(api, plural, changes, generation):
    assert api.patch(stored(api, plural), nested(changes)).ok()["metadata"].get("generation") == generation


@pytest.mark.parametrize(
    ("plural", "before", "change", "field"),
    [
        ("deployments", {}, {"readyReplicas": 1}, "readyReplicas"),
        ("statefulsets", {"collisionCount": 2}, {"collisionCount": 1}, "collisionCount"),
        ("daemonsets", {}, {"numberReady": -1}, "numberReady"),
        ("jobs", {"failed": 1}, {"failed": 0}, "failed"),
        ("jobs", RUNNING, {"startTime": None}, "startTime"),
        ("jobs", RUNNING, {"conditions": holding("Failed")}, "conditions"),
        ("jobs", RUNNING, {"completedIndexes": "0"}, "completedIndexes"),
        ("jobs", COMPLETE, {"active": 1}, "active"),
        ("jobs", COMPLETE, {"completionTime": THEN}, "completionTime"),
        ("poddisruptionbudgets", {}, {"expectedPods": -1}, "expectedPods"),
        ("resourceclaims", {}, {"reservedFor": [CONSUMER]}, "reservedFor"),
        ("resourceclaims", {}, {"devices": [DEVICE]}, "devices[0]"),
        ("resourceclaims", ALLOCATED, {"allocation": {"devices": {"results": None}}}, "allocation"),
        ("prioritylevelconfigurations", {}, {"conditions": holding("A", "A")}, "conditions[1].type"),
    ],
)
def test_impossible_status_is_refused(api, plural, before, change, field):
    path = f"{stored(api, plural)}/status"
    api.patch(path, {"status": before}).ok()

    assert faulty_fields(api.patch(path, {"status": change})) == {f"status.{field}"}


@pytest.mark.parametrize(
    ("plural", "status", "cells"),
    [
        ("deployments", {"replicas": 1, "readyReplicas": 1}, {"Ready": "1/1", "Images": "web:1"}),
        ("replicationcontrollers", {"replicas": 3}, {"Current": 3, "Selector": "app=web"}),
        ("jobs", COMPLETE | {"succeeded": 1}, {"Status": "Complete", "Completions": "1/1", "Duration": "60m"}),
        ("cronjobs", {"active": [{"name": "a"}]}, {"Active": 1, "Timezone": "<none>"}),
        ("poddisruptionbudgets", {}, {"Min Available": "1", "Max Unavailable": "N/A"}),
        ("horizontalpodautoscalers", {}, {"Reference": "Deployment/web", "Targets": "cpu: <unknown>/80%"}),
        ("resourceclaims", ALLOCATED | {"reservedFor": [CONSUMER]}, {"State": "allocated,reserved"}),
    ],
)
def test_table_shows_the_status(api, plural, status, cells):
    path = stored(api, plural)
    api.patch(f"{path}/status", {"status": status}).ok()

    table = api.table(path).ok()

    shown = zip((column["name"] for column in table["columnDefinitions"]), table["rows"][0]["cells"], strict=True)
    assert cells.items() <= dict(shown).items()


@pytest.mark.parametrize("plural", ["deployments", "replicasets", "statefulsets", "replicationcontrollers"])
def test_scale_sets_the_replicas_of_that_very_object(api, plural):
    path = stored(api, plural)

    scale = api.patch(f"{path}/scale", {"spec": {"replicas": 3}}).ok()

    assert scale["status"] == {"replicas": 0, "selector": "app=web"}
    assert api.patch(f"{path}/scale", {"metadata": {"uid": "other"}, "spec": {"replicas": 4}}).code == 409
    assert api.get(path)["spec"]["replicas"] == 3


def test_suspended_job_may_be_placed_until_it_starts(api):
    path = stored(api, "jobs", {"spec.suspend": True})
    api.patch(path, nested({"spec.template.spec.nodeSelector.pool": "a"})).ok()
    api.patch(f"{path}/status", {"status": RUNNING}).ok()

    assert faulty_fields(api.patch(path, nested({"spec.template.spec.nodeSelector.pool": "b"}))) == {"spec.template"}


def test_only_the_first_empty_update_of_an_unlabelled_job_is_a_write(api):
    path = stored(api, "jobs", {"spec.template.metadata": None})
    replies = [api.get(path), api.patch(path, {}), api.patch(path, {})]

    created, first, second = (reply["metadata"]["resourceVersion"] for reply in replies)
    assert created != first == second


def test_jobs_are_selected_by_their_successes(api):
    stored(api, "jobs", {"metadata.name": "waiting"})
    api.patch(f"{stored(api, 'jobs', {'metadata.name': 'done'})}/status", {"status": {"succeeded": 1}}).ok()

    found = api.get(collection("jobs"), fieldSelector="status.successful=0")["items"]

    assert [job["metadata"]["name"] for job in found] == ["waiting"]


def test_releasing_a_claim_drops_the_reports_of_its_devices(api):
    path = f"{stored(api, 'resourceclaims')}/status"
    assert api.patch(path, {"status": ALLOCATED | {"devices": [DEVICE]}}).ok()["status"]["devices"]

    assert api.patch(path, {"status": {"allocation": None}}).ok()["status"] == {}


def test_replication_controller_warns_about_the_template_that_it_had(api):
    path = stored(api, "replicationcontrollers")
    grace = "spec.template.spec.terminationGracePeriodSeconds"
    assert [len(api.patch(path, nested({grace: seconds})).warnings) for seconds in (-1, 30)] == [0, 1]
