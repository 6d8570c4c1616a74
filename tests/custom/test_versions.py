from itertools import islice

import pytest

from support.definitions import INTEGER, STRING, Gizmos, fields, version
from support.objects import names
from support.webhook_server import WebhookServer

V1 = version(spec=fields(size=INTEGER))
V2 = version("v2", fields(count=INTEGER), selectableFields=[{"jsonPath": ".spec.count"}])


def rename_field(request):
    wanted = request["desiredAPIVersion"]
    name = "count" if wanted.endswith("v2") else "size"
    converted = [
        obj | {"apiVersion": wanted, "spec": dict(zip([name], obj["spec"].values(), strict=False))}
        for obj in request["objects"]
    ]
    return {"result": {"status": "Success"}, "convertedObjects": converted}


def changing_metadata(**change):
    def convert(request):
        response = rename_field(request)
        for obj in response["convertedObjects"]:
            obj["metadata"] |= change
        return response

    return convert


@pytest.fixture(scope="module")
def server():
    with WebhookServer() as running:
        yield running


@pytest.fixture
def install(own_api, server):
    """Gives the kind in its stored version and in the other."""

    def with_webhook(convert=rename_field):
        webhook = {"clientConfig": server.client_config(convert), "conversionReviewVersions": ["v1"]}
        stored = Gizmos.install(own_api, V1, V2, conversion={"strategy": "Webhook", "webhook": webhook})
        return stored, Gizmos(own_api, "v2")

    return with_webhook


def test_webhook_converts_writes_reads_and_watches(own_api, install):
    v1, v2 = install()
    start = v2.create({"count": 1}).ok()["metadata"]["resourceVersion"]
    assert own_api.get(v1.one)["spec"] == {"size": 1}

    with own_api.watch(v2.path, resourceVersion=start) as events:
        v1.change({"size": 2}).ok()
        assert next(events)["object"]["spec"] == {"count": 2}


def test_list_is_converted_in_one_call(install):
    batches = []
    v1, v2 = install(lambda request: batches.append(len(request["objects"])) or rename_field(request))
    for name in "abc":
        v1.create({"size": 1}, name).ok()

    assert v2.names() == ["a", "b", "c"]
    assert batches == [3]


def test_apply_conflicts_with_a_field_of_another_name_in_another_version(install):
    v1, v2 = install()
    v1.apply("alice", {"size": 1}).ok()

    assert v2.apply("bob", {"count": 2})["message"].endswith('conflict with "alice": .spec.size')


def test_webhook_may_change_labels_but_no_other_metadata(own_api, install):
    v1, v2 = install(changing_metadata(labels={"a": "b"}, finalizers=["example.com/hold"]))
    stored = v1.create().ok()["metadata"]

    assert own_api.get(v2.one)["metadata"] == stored | {"labels": {"a": "b"}}


@pytest.mark.parametrize(
    ("convert", "fault"),
    [
        (lambda _: {"result": {"status": "Failure", "message": "no"}}, "failed: no"),
        (lambda _: {"result": {"status": "Success"}}, "returned 0 objects, expected 1"),
        (changing_metadata(name="two"), "must have the same name: one != two"),
        (changing_metadata(labels={"a": 1}), "metadata.labels[a] must be a string, but is int64 in converted object"),
    ],
)
def test_bad_answer_fails_the_write_and_stores_nothing(install, convert, fault):
    v1, v2 = install(convert)

    reply = v2.create()

    assert (reply.code, v1.names()) == (500, [])
    assert reply["message"].endswith(fault)


def test_list_and_delete_select_by_the_converted_field(own_api, install):
    v1, v2 = install()
    for size in (1, 2):
        v1.create({"size": size}, name=f"of-{size}").ok()

    assert names(own_api.get(v2.path, fieldSelector="spec.count=2").ok()["items"]) == ["of-2"]
    assert own_api.get(v2.path, fieldSelector="spec.count=2,metadata.name=of-1").ok()["items"] == []
    own_api.delete(v2.path, fieldSelector="spec.count!=2").ok()
    assert names(own_api.get(v1.path).ok()["items"]) == ["of-2"]


def test_watch_sees_an_object_enter_and_leave_a_selection_by_the_converted_field(own_api, install):
    v1, v2 = install()
    start = v1.create({"size": 0}).ok()["metadata"]["resourceVersion"]

    with own_api.watch(v2.path, fieldSelector="spec.count!=0,spec.count!=3", resourceVersion=start) as events:
        for size in (3, 1, 2, 0):
            v1.change({"size": size}).ok()
        seen = [(event["type"], event["object"]["spec"]["count"]) for event in islice(events, 3)]
    assert seen == [("ADDED", 1), ("MODIFIED", 2), ("DELETED", 2)]


def test_object_keeps_its_stored_version_until_it_is_written(api):
    v1, v2 = Gizmos.install(api, version(), version("v2")), Gizmos(api, "v2")
    for name in ("one", "untouched"):
        v1.create(name=name).ok()
    v1.redefine(version(storage=False), version("v2", storage=True))
    v2.change({"size": 1}).ok()

    api.patch(f"{v1.definition}/status", {"status": {"storedVersions": ["v2"]}}).ok()
    v1.redefine(version("v2", storage=True))

    assert api.get(v2.one).code == 200
    assert "invalid group/version" in api.get(f"{v2.path}/untouched")["message"]


def test_field_that_an_earlier_managers_version_lacks_ends_the_tracking(api):
    v1 = Gizmos.install(api, version(spec=fields(a=STRING)), version("v2", fields(a=STRING, b=STRING)))
    v1.apply("alice", {"a": "x"}).ok()
    v2 = Gizmos(api, "v2")

    assert v2.apply("bob", {"b": "y"})["message"].endswith(".spec.b: field not declared in schema")
    assert "managedFields" not in v2.change({"b": "y"}).ok()["metadata"]
