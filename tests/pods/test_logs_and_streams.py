import pytest

from support.pod_specs import POD, PODS, container, pod, report, set_status

LOG = f"{POD}/log"


@pytest.mark.parametrize(
    ("query", "text"),
    [({}, "one\ntwo\n"), ({"tailLines": 1}, "two\n"), ({"tailLines": 0}, ""), ({"limitBytes": 2}, "on")],
)
def test_the_log_is_what_a_test_set(shared_cluster, api, query, text):
    api.post(PODS, pod()).ok()
    shared_cluster.set_logs("web", "one\ntwo\n", namespace=api.ns)

    assert api.get(LOG, **query).ok() == text


def test_a_log_follows_the_clock_and_goes_with_its_pod(bare, own_api):
    own_api.post(PODS, pod(containers=[container(), container("side")])).ok()
    bare.set_logs("web", "hello\n", container="side")
    bare.clock.advance(100)

    assert own_api.get(LOG, container="side", sinceSeconds=200, timestamps=True).body.endswith("Z hello\n")
    assert own_api.get(LOG, container="side", sinceSeconds=50).body == ""
    assert own_api.get(LOG, container="app").code == 204
    own_api.delete(POD).ok()
    own_api.post(PODS, pod(containers=[container("side")])).ok()
    assert own_api.get(LOG).code == 204


@pytest.mark.parametrize(
    ("query", "code", "message"),
    [
        ({"container": "x"}, 400, "container x is not valid for pod web"),
        ({"tailLines": -1}, 422, "must be greater than or equal to 0"),
        ({"previous": True}, 400, 'previous terminated container "app" in pod "web" not found'),
        ({}, 400, "is waiting to start: ContainerCreating"),
    ],
)
def test_a_log_that_cannot_be_read(api, query, code, message):
    api.post(PODS, pod(nodeName="node-a")).ok()
    set_status(api, containerStatuses=[report(state={"waiting": {"reason": "ContainerCreating"}})]).ok()

    reply = api.get(LOG, **query)

    assert (reply.code, reply["message"].endswith(message)) == (code, True)


@pytest.mark.parametrize("path", ["web/exec", "web/attach", "web/portforward"])
def test_a_stream_needs_an_upgrade(api, path):
    assert api.post(f"{PODS}/{path}", None).code == 404
    api.post(PODS, pod(nodeName="node-a")).ok()

    reply = api.post(f"{PODS}/{path}", None)

    assert (reply.code, reply["message"]) == (400, "Upgrade request required")
