"""What a webhook is sent, and what becomes of its answer."""

import pytest

from support.admission import ADMISSION, CONFIG_MAPS, config_map, hook, registered, rule
from support.webhook_server import allow, patched

RENAMING = patched({"op": "replace", "path": "/metadata/name", "value": "other"})
FAILED_CALLS = {
    "no JSON": ((200, "hello"), "the body is not as in an AdmissionReview"),
    "a wrong type": ({"allowed": "yes"}, "response.allowed is not as in an AdmissionReview"),
    "an error": ((500, "boom"), 'an error on the server ("boom")'),
    "a redirect": ((302, ""), "responded with the status code 302"),
    "a Status": ((400, '{"kind": "Status", "status": "Failure", "message": "mine"}'), "failed to call webhook: mine"),
    "a patch without a type": (RENAMING | {"patchType": None}, "but not response.patchType"),
    "a patch of another type": (RENAMING | {"patchType": "Merge"}, 'unsupported patch type "Merge"'),
    "a patch that is no list": (RENAMING | {"patch": "e30="}, "undecodable patch"),
}
BAD_PATCHES = {
    "/data": (1, "cannot unmarshal number"),
    "/kind": ("Secret", "changes the kind"),
    "/absent/field": (1, "missing path"),
}


@pytest.mark.parametrize(("answer", "complaint"), FAILED_CALLS.values(), ids=FAILED_CALLS)
def test_unusable_answer_follows_the_failure_policy(api, server, answer, complaint):
    config = server.client_config(lambda request: answer)
    with registered(api, "mutating", hook(api, config)):
        refusal = api.post(CONFIG_MAPS, config_map())
    assert refusal.code == 500
    assert complaint in refusal["message"]
    with registered(api, "mutating", hook(api, config, failurePolicy="Ignore")):
        assert api.post(CONFIG_MAPS, config_map())["metadata"]["name"] == "one"


@pytest.mark.parametrize("path", BAD_PATCHES)
def test_patch_that_breaks_the_object_fails_whatever_the_policy(api, server, path):
    value, complaint = BAD_PATCHES[path]
    config = server.client_config(lambda request: patched({"op": "add", "path": path, "value": value}))
    with registered(api, "mutating", hook(api, config, failurePolicy="Ignore")):
        assert complaint in api.post(CONFIG_MAPS, config_map())["message"]


def test_delete_cannot_be_patched(api, server):
    api.post(CONFIG_MAPS, config_map()).ok()
    with registered(api, "mutating", hook(api, server.client_config(lambda request: RENAMING))):
        assert "attempted to modify the object" in api.delete(f"{CONFIG_MAPS}/one")["message"]


def test_generated_name_is_known_only_to_validating_webhooks(api, server):
    config = server.client_config(allow)
    with registered(api, "mutating", hook(api, config)), registered(api, "validating", hook(api, config)):
        name = api.post(CONFIG_MAPS, {"metadata": {"generateName": "one-"}})["metadata"]["name"]
    assert [request.get("name") for request in server.requests] == [None, name]


def test_event_reaches_a_webhook_for_its_other_group(api, server):
    event = {"metadata": {"name": "one"}, "involvedObject": {"namespace": api.ns}, "message": "hello"}
    with registered(
        api, "validating", hook(api, server.client_config(allow), rules=[rule("events", group="events.k8s.io")])
    ):
        api.post("/api/v1/namespaces/{ns}/events", event).ok()
    (request,) = server.requests
    assert (request["requestKind"]["group"], request["kind"]["group"]) == ("", "events.k8s.io")
    assert request["object"]["note"] == "hello"


@pytest.mark.parametrize(
    ("client_config", "cause"),
    [
        ({}, "clientConfig: Required value: exactly one of url or service is required"),
        ({"url": "https://127.0.0.1:x"}, 'invalid port ":x" after host'),
        ({"url": "https://me@127.0.0.1"}, '"me": user information is not permitted'),
        ({"url": "https://127.0.0.1?a"}, '"a": query parameters are not permitted'),
        ({"service": {"name": "a", "namespace": "b", "path": "/a//b"}}, "segment[1] may not be empty"),
    ],
)
def test_client_config_is_validated(api, client_config, cause):
    configuration = {"metadata": {"name": "one"}, "webhooks": [hook(api, client_config)]}
    (found,) = api.post(f"{ADMISSION}/validatingwebhookconfigurations", configuration).causes
    assert cause in found
