"""How webhooks are reached, and what goes on meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kubesim

from support.admission import ADMISSION, CONFIG_MAPS, config_map, hook, registered, rule
from support.http import Api
from support.webhook_server import WebhookServer, allow, deny, patched

PATIENCE = 20
SERVICE = {"namespace": "ops", "name": "guard", "path": "/check"}
SERVICE_HOST = "guard.ops.svc"


def post_elsewhere(api, path, obj):
    with Api(api.kubeconfig, api.ns) as other:
        return other.post(path, obj)


def test_slow_webhook_stalls_no_other_write(api, server):
    arrived, released = threading.Event(), threading.Event()

    def hold(request):
        if request["name"] == "slow":
            arrived.set()
            return {"allowed": released.wait(PATIENCE)}
        return allow(request)

    with (
        registered(api, "validating", hook(api, server.client_config(hold), timeoutSeconds=30)),
        ThreadPoolExecutor() as pool,
    ):
        slow = pool.submit(post_elsewhere, api, CONFIG_MAPS, config_map("slow"))
        assert arrived.wait(PATIENCE)
        assert api.post(CONFIG_MAPS, config_map("quick")).code == 201
        assert not slow.done()
        released.set()
        assert slow.result().code == 201


def test_validating_webhooks_are_called_at_the_same_time(api, server):
    both = threading.Barrier(2, timeout=PATIENCE)
    config = server.client_config(lambda request: {"allowed": both.wait() >= 0})
    with registered(api, "validating", hook(api, config, "first"), hook(api, config, "second")):
        assert api.post(CONFIG_MAPS, config_map()).code == 201


def test_webhook_may_write_the_object_that_it_is_asked_about(api, server):
    api.post(CONFIG_MAPS, config_map()).ok()

    def interfere(request):
        if len(server.requests) == 1:
            with Api(api.kubeconfig, api.ns) as other:
                other.patch(f"{CONFIG_MAPS}/one", {"data": {"by": "webhook"}}).ok()
        return allow(request)

    with registered(api, "mutating", hook(api, server.client_config(interfere))):
        assert api.patch(f"{CONFIG_MAPS}/one", {"data": {"a": "1"}})["data"] == {"a": "1", "by": "webhook"}


def test_the_path_is_cleaned_as_client_go_cleans_it(api, server):
    server.handlers["/a/check"] = deny()
    config = {"url": f"{server.url}//a//./check/", "caBundle": server.ca_bundle}
    with registered(api, "validating", hook(api, config)):
        assert api.post(CONFIG_MAPS, config_map())["message"].endswith("denied the request: no")


def test_leaf_certificate_serves_as_the_bundle(api, server):
    with registered(api, "validating", hook(api, server.client_config(deny()) | {"caBundle": server.leaf_bundle})):
        assert api.post(CONFIG_MAPS, config_map())["message"].endswith("denied the request: no")


def test_webhook_with_a_certificate_from_elsewhere_is_told_nothing(api, server):
    with WebhookServer() as other:
        config = server.client_config(allow) | {"caBundle": other.ca_bundle}
    with registered(api, "validating", hook(api, config)):
        assert "certificate signed by unknown authority" in api.post(CONFIG_MAPS, config_map())["message"]
    assert server.requests == []


@pytest.mark.parametrize(
    ("host", "ending"), [(SERVICE_HOST, "denied the request: no"), ("127.0.0.1", f"but wanted to match {SERVICE_HOST}")]
)
def test_mapped_service_is_called_if_its_certificate_has_the_service_name(host, ending):
    with (
        WebhookServer([host]) as server,
        kubesim.Cluster(controllers="none", services={"ops/guard": server.url}) as cluster,
        Api(cluster.kubeconfig) as api,
        registered(api, "validating", hook(api, {"service": SERVICE, "caBundle": server.ca_bundle})),
    ):
        server.handlers["/check"] = deny()
        assert api.post(CONFIG_MAPS, config_map())["message"].endswith(ending)


def test_unmapped_service_fails_by_its_policy_without_a_call(api, server):
    server.handlers["/check"] = deny()
    config = {"service": SERVICE | {"port": int(server.url.rpartition(":")[2])}, "caBundle": server.ca_bundle}
    with registered(api, "validating", hook(api, config)):
        assert "map it with --service ops/guard=URL" in api.post(CONFIG_MAPS, config_map())["message"]
    with registered(api, "validating", hook(api, config, failurePolicy="Ignore")):
        assert api.post(CONFIG_MAPS, config_map()).code == 201
    assert server.requests == []


def test_webhook_that_refuses_everything_can_be_removed(own_api, server):
    everything = hook(own_api, server.client_config(deny()), rules=[rule("*/*", group="*")], namespaceSelector={})
    with registered(own_api, "validating", everything):
        assert own_api.post("/api/v1/namespaces", {"metadata": {"name": "one"}}).code == 400
    assert own_api.get(f"{ADMISSION}/validatingwebhookconfigurations")["items"] == []


def test_restore_brings_a_webhook_back(bare, own_api, server):
    config = server.client_config(lambda request: patched({"op": "add", "path": "/data", "value": {"by": "webhook"}}))
    with registered(own_api, "mutating", hook(own_api, config)):
        saved = bare.snapshot()
    assert "data" not in own_api.post(CONFIG_MAPS, config_map()).ok()
    bare.restore(saved)
    assert own_api.post(CONFIG_MAPS, config_map())["data"] == {"by": "webhook"}
