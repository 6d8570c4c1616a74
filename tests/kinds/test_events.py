"""One stored Event is seen through two groups, and goes after an hour."""

from kinds.manifests import stored, submit

import kubesim

CORE, NEW = "/api/v1/namespaces/{ns}/events", "/apis/events.k8s.io/v1/namespaces/{ns}/events"


def test_an_event_is_one_object_in_both_groups(api):
    with api.watch(CORE) as changes:
        created = submit(api, "NewEvent").ok()
        seen = next(changes)["object"]
    assert (seen["apiVersion"], seen["message"], seen["metadata"]) == ("v1", "done", created["metadata"])

    api.patch(f"{CORE}/{api.ns}", {"count": 3}).ok()
    (listed,) = api.get(NEW)["items"]
    assert (listed["deprecatedCount"], listed["regarding"]["name"]) == (3, "web")

    api.delete(f"{NEW}/{api.ns}").ok()
    assert api.get(CORE)["items"] == []


def test_a_write_in_one_group_forgets_the_managers_of_the_other(api):
    submit(api, "NewEvent").ok()
    body = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": api.ns}, "message": "other"}
    entries = api.apply(f"{CORE}/{api.ns}", body, "second").ok()["metadata"]["managedFields"]
    assert [entry["manager"] for entry in entries] == ["second"]


def test_an_event_cannot_gain_even_an_empty_related_object(api):
    refusal = api.patch(stored(api, "NewEvent"), {"related": {}})
    assert [cause["field"] for cause in refusal["details"]["causes"]] == ["related"]


def test_an_event_goes_an_hour_after_its_last_write(bare, own_api):
    left, renewed = (stored(own_api, "Event", f"metadata: {{name: {name}}}") for name in "ab")
    bare.clock.advance(3000)
    own_api.patch(renewed, {"count": 2}).ok()

    bare.clock.advance(600)
    assert (own_api.get(left).code, own_api.get(renewed).code) == (404, 200)
    bare.clock.advance(3000)
    assert own_api.get(renewed).code == 404


def test_events_from_a_snapshot_expire_too(bare, own_api):
    stored(own_api, "Event")
    with kubesim.Cluster(controllers="none", snapshot=bare.snapshot()) as copy:
        assert len(copy.list("events")) == 1
        copy.clock.advance(3600)
        assert copy.list("events") == []
