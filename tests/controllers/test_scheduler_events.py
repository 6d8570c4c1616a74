"""The scheduler writes events.k8s.io Events, whose repeats make a series."""

from datetime import datetime, timedelta

import pytest

from support.consumers import core
from support.workloads import pod, requesting, run, status

MINUTE = 60


def recorded(kube, reason):
    return [event for event in kube.list("events.events.k8s.io") if event["reason"] == reason]


def counts(kube):
    return [event.get("series", {}).get("count") for event in recorded(kube, "FailedScheduling")]


def test_scheduled_is_an_event_of_the_new_group(kube):
    run(kube, pod("web"))
    (event,) = recorded(kube, "Scheduled")
    assert (event["action"], event["reportingController"]) == ("Binding", "default-scheduler")
    assert event["reportingInstance"].startswith("default-scheduler-")
    assert event["regarding"]["uid"] == kube.get("pod", "web")["metadata"]["uid"]
    assert datetime.fromisoformat(event["eventTime"]).year > 2000
    assert not any(event.get(f"deprecated{name}") for name in ("Count", "Source", "FirstTimestamp", "LastTimestamp"))
    (entry,) = event["metadata"]["managedFields"]
    assert (entry["manager"], entry["apiVersion"]) == ("kube-scheduler", "events.k8s.io/v1")


def test_preempted_is_related_to_the_pod_that_took_the_room(kube):
    run(kube, pod("low", container=requesting(cpu="20")))
    run(kube, pod("high", priorityClassName="system-cluster-critical", container=requesting(cpu="20")))
    (event,) = recorded(kube, "Preempted")
    assert (event["action"], event["regarding"]["name"], event["related"]["name"]) == ("Preempting", "low", "high")


def test_failed_scheduling_repeats_every_five_minutes(kube):
    run(kube, pod("big", container=requesting(cpu="100")))
    seen = [counts(kube)]
    for minutes in (5, 5, 5, 25):
        kube.clock.advance(minutes * MINUTE + 1)
        seen.append(counts(kube))
    # The first try changed the pod's status, so the second is about another revision.
    assert seen == [[None], [None, None], [None, 2], [None, 2], [None, 8]]
    assert {event["action"] for event in recorded(kube, "FailedScheduling")} == {"Scheduling"}


def add_node(kube, name, cpu="1", **spec):
    room = {"cpu": cpu, "memory": "1Gi", "pods": "10"}
    run(kube, core("Node", name, spec=spec, status={"capacity": room, "allocatable": room}))


def offer(kube, cpu):
    kube.patch("node", "node-0", {"status": {"allocatable": {"cpu": cpu}}}, subresource="status")


TAINT = {"key": "busy", "effect": "NoSchedule"}
CHANGES = {
    "other label": lambda kube: kube.patch("node", "node-0", {"metadata": {"labels": {"rack": "1"}}}),
    "its label": lambda kube: kube.patch("node", "node-0", {"metadata": {"labels": {"disk": "ssd"}}}),
    "a little cpu": lambda kube: offer(kube, "99"),
    "enough cpu": lambda kube: offer(kube, "101"),
    "pod gone": lambda kube: kube.delete("pod", "other"),
    "untainted": lambda kube: kube.patch("node", "node-0", {"spec": {"taints": None}}),
    "uncordoned": lambda kube: kube.patch("node", "node-0", {"spec": {"unschedulable": None}}),
    "small node": lambda kube: add_node(kube, "small", taints=[TAINT]),
}


@pytest.mark.kubesim(nodes=1)
@pytest.mark.parametrize(
    ("node", "spec", "worth_a_try"),
    [
        ({}, {"container": requesting(cpu="100")}, ["enough cpu", "pod gone"]),
        ({}, {"nodeSelector": {"disk": "ssd"}}, ["its label"]),
        ({"taints": [TAINT]}, {}, ["untainted"]),
        ({"unschedulable": True}, {}, ["uncordoned", "small node"]),
    ],
)
def test_a_pod_is_tried_again_only_after_a_change_that_may_help(kube, node, spec, worth_a_try):
    run(kube, pod("other"))
    kube.patch("node", "node-0", {"spec": node})
    run(kube, pod("waiting", **spec))
    assert tried_after(kube, CHANGES) == worth_a_try


def tried_after(kube, changes):
    before, tried = kube.snapshot(), []
    for name, make in changes.items():
        kube.restore(before)
        kube.settle()
        events = kube.list("events", fields="involvedObject.name=waiting")
        make(kube)
        kube.settle()
        if kube.list("events", fields="involvedObject.name=waiting") != events:
            tried.append(name)
    return tried


def label(kube, kind, name, **labels):
    kube.patch(kind, name, {"metadata": {"labels": labels}})


def labelled(obj, **labels):
    return obj | {"metadata": obj["metadata"] | {"labels": labels}}


def wish(kind, app):
    term = {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {kind: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}


NEIGHBOURLY_CHANGES = {
    "rack": lambda kube: label(kube, "node", "node-0", rack="1"),
    "zone": lambda kube: label(kube, "node", "node-0", zone="b"),
    "cpu": lambda kube: offer(kube, "99"),
    "bare node": lambda kube: add_node(kube, "small", taints=[TAINT]),
    "stranger gone": lambda kube: kube.delete("pod", "stranger"),
    "rival gone": lambda kube: kube.delete("pod", "rival"),
    "rival relabelled": lambda kube: label(kube, "pod", "rival", app="none"),
    "friend came": lambda kube: kube.create(labelled(pod("friend"), app="friend")),
}
PORT = {"container": {"ports": [{"containerPort": 80, "hostPort": 80}]}}
DISK = {"volumes": [{"name": "data", "gcePersistentDisk": {"pdName": "a"}}]}
EVEN = {"topologyKey": "zone", "maxSkew": 1, "minDomains": 2, "whenUnsatisfiable": "DoNotSchedule"}
SPREAD = {"topologySpreadConstraints": [EVEN | {"labelSelector": {"matchLabels": {"app": "web"}}}]}
UNCLAIMED = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}]}


@pytest.mark.kubesim(nodes=1)
@pytest.mark.parametrize(
    ("rival", "spec", "worth_a_try"),
    [
        (PORT, PORT, ["bare node", "rival gone"]),
        (DISK, DISK, ["bare node", "rival gone"]),
        ({}, SPREAD, ["zone", "rival gone", "rival relabelled"]),
        ({}, wish("podAffinity", "friend"), ["zone", "friend came"]),
        ({}, wish("podAntiAffinity", "web"), ["zone", "bare node", "rival gone", "rival relabelled"]),
        (wish("podAntiAffinity", "web"), {}, ["rack", "zone", "bare node", "rival gone"]),
        ({}, UNCLAIMED, ["rack", "zone", "bare node"]),
    ],
)
def test_ports_volumes_and_other_pods_have_their_hints_too(kube, rival, spec, worth_a_try):
    label(kube, "node", "node-0", zone="a")
    run(kube, pod("stranger"), labelled(pod("rival", **rival), app="web"))
    run(kube, labelled(pod("waiting", **spec), app="web"))
    assert tried_after(kube, NEIGHBOURLY_CHANGES) == worth_a_try


def test_a_long_advance_counts_every_try_with_few_writes(kube):
    run(kube, pod("big", container=requesting(cpu="100")))
    before = int(kube.get("pod", "big")["metadata"]["resourceVersion"])
    kube.clock.advance(timedelta(days=30, minutes=1))
    (event,) = recorded(kube, "FailedScheduling")
    assert event["series"]["count"] == 30 * 24 * 12
    assert int(event["metadata"]["resourceVersion"]) - before < 20


def test_a_series_ends_with_the_count_at_which_the_pod_was_placed(kube):
    run(kube, pod("first", activeDeadlineSeconds=27 * MINUTE, container=requesting(cpu="20")))
    run(kube, pod("second", container=requesting(cpu="20")))
    kube.clock.advance(50 * MINUTE)
    assert status(kube, "pod", "second")["phase"] == "Running"
    assert counts(kube) == [None, 5]


@pytest.mark.kubesim(nodes=1)
def test_a_long_note_is_cut_to_what_the_api_takes(kube):
    wanted = {f"example.com/{'x' * 50}{number}": "1" for number in range(20)}
    run(kube, pod("big", container={"resources": {"limits": wanted}}))
    (event,) = recorded(kube, "FailedScheduling")
    assert len(event["note"]) == 1024
    assert event["note"].endswith(" ...")
