"""Python's clients, unmodified, each finding the fixture by itself."""

import kr8s
import kr8s.asyncio
import lightkube
import pytest
from kubernetes import client, config, dynamic, watch
from lightkube.generic_resource import get_generic_resource, load_in_cluster_generic_resources
from lightkube.resources.apps_v1 import Deployment
from lightkube.resources.core_v1 import Pod

from support.objects import config_map, deployment, widget, widget_definition


def test_the_official_typed_client(kube):
    config.load_kube_config()
    apps, core = client.AppsV1Api(), client.CoreV1Api()
    apps.create_namespaced_deployment("default", deployment())
    apps.patch_namespaced_deployment_scale("web", "default", {"spec": {"replicas": 3}})
    events = watch.Watch().stream(apps.list_namespaced_deployment, "default", timeout_seconds=30)
    assert any(event["object"].status.ready_replicas == 3 for event in events)
    page = core.list_namespaced_pod("default", label_selector="app=web", limit=2)
    assert (len(page.items), page.metadata.remaining_item_count) == (2, None) and page.metadata._continue
    assert core.list_node().items[0].status.node_info.kubelet_version.startswith("v1.34")
    assert client.VersionApi().get_code().minor == "34"
    with pytest.raises(client.ApiException) as refusal:
        apps.create_namespaced_deployment("default", deployment())
    assert refusal.value.status == 409


def test_the_official_dynamic_client(kube, tmp_path):
    kube.apply(widget_definition())
    api = dynamic.DynamicClient(config.new_client_from_config(), cache_file=str(tmp_path / "discovery"))
    widgets = api.resources.get(api_version="example.com/v1", kind="Widget")
    widgets.server_side_apply(body=widget("a", size=1), namespace="default", field_manager="first")
    with pytest.raises(dynamic.exceptions.ConflictError):
        widgets.server_side_apply(body=widget("a", size=2), namespace="default", field_manager="second")
    assert next(widgets.watch(namespace="default", timeout=30))["object"].spec.size == 1
    widgets.delete(name="a", namespace="default")
    assert widgets.get(namespace="default").items == []


def test_kr8s(kube):
    web = kr8s.objects.Deployment(deployment())
    web.create()
    web.scale(2)
    web.wait("condition=Available", timeout=30)
    kube.settle()
    pod, _ = web.pods()
    kube.set_logs(pod.name, "started\n")
    assert pod.ready() and list(pod.logs()) == ["started"]
    assert kr8s.whoami() == "admin"


async def test_kr8s_in_an_async_test(kube):
    await kube.aio.create(config_map("a", {"tier": "web"}))
    assert [found.name async for found in kr8s.asyncio.get("cm", label_selector={"tier": "web"})] == ["a"]


def test_lightkube(kube):
    kube.apply([widget_definition(), widget("a", size=1)])
    api = lightkube.Client(field_manager="tests")
    api.apply(Deployment.from_dict(deployment(replicas=2)))
    api.wait(Deployment, "web", for_conditions=["Available"], namespace="default")
    assert [pod.status.phase for pod in api.list(Pod, labels={"app": "web"}, chunk_size=1)] == ["Running"] * 2
    load_in_cluster_generic_resources(api)
    assert api.get(get_generic_resource("example.com/v1", "Widget"), "a").spec == {"size": 1}
    with pytest.raises(lightkube.ApiError, match="not found"):
        api.get(Pod, "absent")
