"""What a trace says has happened."""

import subprocess
import sys

import pytest

import kubesim

from support.http import Api
from support.objects import CONFIG_MAPS, config_map, deployment
from support.traces import OPERATOR, make_revisions, steps_on, trace_of

recorded = pytest.mark.kubesim(trace=True, controllers="none")


@pytest.fixture
def client(kube):
    with Api(kube.kubeconfig) as api:
        yield api


@pytest.mark.parametrize("is_recorded", [True, False])
def test_each_revision_has_its_writer_whether_or_not_it_was_recorded(is_recorded, tmp_path):
    with kubesim.Cluster(controllers="none", trace=is_recorded) as kube, Api(kube.kubeconfig) as api:
        kube.create(config_map("a", size="1"), manager="setup")
        api.patch(f"{CONFIG_MAPS}/a", {"data": {"size": "1"}}, headers=OPERATOR).ok()
        kube.patch("cm", "a", {"data": {"size": "2"}}, manager="other")
        with kube.fail(verb="patch", status=504, lose_answer=True):
            api.patch(f"{CONFIG_MAPS}/a", {"data": {"size": "3"}}, headers=OPERATOR)
        api.post(CONFIG_MAPS, config_map("a"), headers=OPERATOR)
        api.delete(f"{CONFIG_MAPS}/a", headers={"User-Agent": "kubectl/v1"}).ok()
        document = trace_of(kube, tmp_path)

    steps = steps_on(document, "configmaps", "default/a")
    assert [(step["type"], step["lane"], step.get("request", {}).get("status")) for step in steps] == [
        ("write", "test", None),
        ("request", "operator", 200),
        ("write", "test", None),
        ("write", "operator", 504),
        ("request", "operator", 409),
        ("write", "kubectl", 200),
    ]
    assert [steps[number]["manager"] for number in (0, 2, 3)] == ["setup", "other", "operator"]
    assert [["data", "size"], "3"] in steps[3]["edits"]
    assert steps[3]["request"]["fault"] == "lost answer, 504"
    assert (document["isRecorded"], document["gaps"], document["findings"]) == (is_recorded, [], [])


@pytest.mark.kubesim(trace=True)
def test_controllers_admission_the_clock_and_the_logs_of_deleted_pods_are_recorded(kube, tmp_path):
    kube.apply(deployment())
    kube.settle()
    (pod,) = (found["metadata"] for found in kube.list("pods"))
    kube.append_logs(pod["name"], "goodbye\n")
    kube.delete("deployment", "web")
    kube.clock.advance(600)
    document = trace_of(kube, tmp_path)

    created, bound, *_, deleted = steps_on(document, "pods", f"default/{pod['name']}")
    assert (created["lane"], bound["lane"], deleted["state"]) == ("replicaset", "scheduler", None)
    changes = {mutation["plugin"]: mutation["after"] for mutation in created["admission"]}
    assert changes["ServiceAccount"]["spec"]["serviceAccountName"] == "default"
    assert list(changes["DefaultTolerationSeconds"]["spec"]) == ["tolerations"]
    assert document["logs"][pod["uid"]][0]["text"] == "goodbye\n"
    assert 500 < sum(step["seconds"] for step in document["steps"] if step["type"] == "jump") <= 600


@pytest.mark.kubesim(trace=True)
@pytest.mark.filterwarnings("ignore::kubesim.ApiWarning")
def test_a_controller_that_admission_refuses_is_shown(kube, tmp_path):
    kube.patch("namespace", "default", {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
    kube.apply(deployment())
    kube.settle()
    document = trace_of(kube, tmp_path)

    refused = next(step for step in document["steps"] if step["type"] == "request")
    assert document["lanes"][refused["lane"]]["name"] == "replicaset"
    assert "violates PodSecurity" in refused["request"]["message"]


@recorded
async def test_calls_are_shown_with_their_place_and_their_failure(kube, tmp_path):
    await kube.aio.create(config_map("a"))
    with pytest.raises(kubesim.ApiError):
        kube.get("cm", "b", namespace="default")

    calls = [step for step in trace_of(kube, tmp_path)["steps"] if step["type"] == "call"]
    assert [(call["text"], call.get("failure"), call["place"].partition(":")[0]) for call in calls] == [
        ("create(ConfigMap a)", None, "test_story.py"),
        ('get("cm", "b", namespace="default")', "NotFound", "test_story.py"),
    ]


@recorded
def test_a_fight_is_pointed_out_but_one_correction_is_not(kube, client, tmp_path):
    def round_of_writes():
        kube.patch("cm", "a", {"metadata": {"labels": {"tier": "gold"}}}, manager="gitops")
        client.patch(f"{CONFIG_MAPS}/a", {"metadata": {"labels": {"tier": None}}}, headers=OPERATOR).ok()

    kube.create(config_map("a"))
    round_of_writes()
    assert trace_of(kube, tmp_path)["findings"] == []
    round_of_writes()
    (fight,) = trace_of(kube, tmp_path)["findings"]
    assert (fight["text"], len(fight["steps"])) == ("gitops and operator fight over metadata.labels.tier", 4)


@recorded
@pytest.mark.parametrize(
    ("patch", "text"),
    [
        (lambda count: {"data": {"count": str(count)}}, "rewrites data.count"),
        (lambda count: {"data": {"count": "none"}}, "sends a write that does nothing"),
        (lambda count: {"metadata": {"resourceVersion": "1"}}, "is refused with 409"),
    ],
)
def test_a_writer_that_loops_is_pointed_out(kube, client, tmp_path, monkeypatch, patch, text):
    monkeypatch.setattr("kubesim.server.trace.findings._LONGEST_PAUSE", 600)  # for a loaded machine
    kube.create(config_map("a", count="none"))
    for count in range(12):
        client.patch(f"{CONFIG_MAPS}/a", patch(count), headers=OPERATOR)
    assert [found["text"] for found in trace_of(kube, tmp_path)["findings"]] == [f"operator loops: {text}, 12 times"]


@recorded
@pytest.mark.parametrize("reason", ["a timer", "a change"])
def test_a_writer_that_has_a_reason_each_time_does_not_loop(kube, client, tmp_path, reason):
    kube.create(config_map("a"))
    for count in map(str, range(12)):
        kube.clock.advance(30) if reason == "a timer" else kube.patch("cm", "a", {"data": {"asked": count}})
        client.patch(f"{CONFIG_MAPS}/a", {"data": {"seen": count}}, headers=OPERATOR).ok()
    assert trace_of(kube, tmp_path)["findings"] == []


@recorded
@pytest.mark.parametrize(("limit", "most"), [("KEPT_ENTRIES", 50), ("KEPT_BYTES", 20_000)])
def test_a_full_recording_keeps_its_end_and_says_so(kube, tmp_path, monkeypatch, limit, most):
    monkeypatch.setattr(f"kubesim.server.trace.journal.{limit}", most)
    make_revisions(kube, 2)
    document = trace_of(kube, tmp_path)

    (last,) = steps_on(document, "configmaps", "default/map-99")
    assert document["objects"][last["object"]]["state"]["data"] == {"value": "odd"}
    assert [["data", "value"], "even"] in last["edits"]
    assert document["gaps"] == [f"its first {document['steps'][0]['id'] - 1} steps were dropped to make room"]


def test_a_history_that_was_compacted_says_so(bare, tmp_path):
    revision = bare.create(config_map("a"))["metadata"]["resourceVersion"]
    bare.compact()
    assert trace_of(bare, tmp_path)["gaps"] == [f"revisions up to {revision} had been compacted"]


@recorded
def test_requests_that_make_no_sense_are_shown_too(kube, client, tmp_path):
    client.post(CONFIG_MAPS, b"\xff{", headers={"User-Agent": b"\xff/1"})
    client.get("/api/v1/namespaces/%ff/pods/%00")
    client.get("/api", headers={"Authorization": "Bearer wrong"})
    assert [step["request"]["status"] for step in trace_of(kube, tmp_path)["steps"]][::2] == [400, 401]


def test_a_cluster_that_is_not_traced_imports_none_of_it():
    program = """
import sys, kubesim
with kubesim.Cluster(controllers="none") as kube:
    kube.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})
print([name for name in sys.modules if name.startswith("kubesim.server.trace")])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120) == "[]\n"
