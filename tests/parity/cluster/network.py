"""Endpoints and EndpointSlices."""

import json

from ._observe import content, read
from ._paths import SLICES
from ._workload import CORE, change, create, items, remove, settled, template, workload

SERVICE, ENDPOINTS = f"{CORE}/services/web", f"{CORE}/endpoints/web"
HTTP = {"name": "http", "port": 80, "targetPort": "http"}


def _in_order(value):
    """The order of addresses, ports and subsets follows from hashes and from the pods' addresses."""
    if isinstance(value, dict):
        return {key: _in_order(item) for key, item in value.items()}
    if isinstance(value, list):
        return sorted(map(_in_order, value), key=lambda item: json.dumps(_without_uids(item), sort_keys=True))
    return value


def _without_uids(value):
    if isinstance(value, dict):
        return {key: _without_uids(item) for key, item in value.items() if key != "uid"}
    return list(map(_without_uids, value)) if isinstance(value, list) else value


def _published(api):
    found = [content(obj) for obj in (read(api, ENDPOINTS), *items(api, SLICES)) if obj]
    for obj in found:  # whether the real controllers leave it depends on what woke them
        obj["metadata"].setdefault("annotations", {}).pop("endpoints.kubernetes.io/last-change-trigger-time", None)
    text = json.dumps(found)
    for pod in items(api, f"{CORE}/pods"):
        text = text.replace(f'"{pod["status"].get("podIP")}"', f'"address of {pod["metadata"]["name"]}"')
    return _in_order(json.loads(text))


def _expect(api, condition):
    settled(api, "published", lambda: condition(json.dumps(_published(api))), lambda: _published(api))


def _service(api, **spec):
    create(api, f"{CORE}/services", metadata={"labels": {"tier": "front"}}, spec={"selector": {"app": "web"}, **spec})


def _pod(api, name, **options):
    create(api, f"{CORE}/pods", name, **template(**options))


def service_without_pods_gets_a_placeholder(api):
    _service(api, ports=[HTTP])
    _expect(api, lambda text: "addressType" in text and '"Endpoints"' in text)
    remove(api, SERVICE)
    _expect(api, lambda text: text == "[]")


def pods_come_and_go(api):
    _service(api, ports=[HTTP, {"name": "dns", "port": 53, "protocol": "UDP", "appProtocol": "example.com/dns"}])
    _pod(api, "ready")
    _pod(api, "unready", outcome="NotReady")
    _pod(api, "ended", restartPolicy="Never")
    _expect(api, lambda text: text.count("address of") == 4)
    change(api, f"{CORE}/pods/ready", {"metadata": {"labels": {"app": "other"}}})
    change(api, SERVICE, {"metadata": {"labels": {"tier": "back"}}})
    _expect(api, lambda text: "address of ready" not in text and "front" not in text)
    remove(api, f"{CORE}/pods/unready")
    _expect(api, lambda text: "unready" not in text)


def named_port_splits_the_pods(api):
    _service(api, ports=[HTTP, {"name": "fixed", "port": 81}])
    for name, ports in (
        ("a", [{"name": "http", "containerPort": 1}]),
        ("b", [{"name": "http", "containerPort": 2}]),
        ("c", []),
    ):
        _pod(api, name, containers=[{"name": "web", "image": "web", "ports": ports}])
    _expect(api, lambda text: text.count("addressType") == 3)


def headless_service_publishes_host_names(api):
    _service(api, clusterIP="None", publishNotReadyAddresses=True, trafficDistribution="PreferSameNode")
    _pod(api, "named", hostname="one", subdomain="web", outcome="NotReady")
    _pod(api, "elsewhere", hostname="two", subdomain="other")
    _expect(api, lambda text: text.count("address of") == 4)


def deleted_endpoints_come_back(api):
    _service(api, ports=[{"port": 80}])
    _pod(api, "ready")
    _expect(api, lambda text: text.count("address of") == 2)
    remove(api, ENDPOINTS)
    remove(api, SLICES)
    _expect(api, lambda text: text.count("address of") == 2)


def external_name_has_no_endpoints(api):
    _service(api, type="ExternalName", externalName="example.com")
    _pod(api, "ready")
    _expect(api, lambda text: True)


def slice_holds_a_hundred_endpoints(api):
    workload(api, "deployments", replicas=103)
    api.until(lambda: sum(pod["status"]["phase"] == "Running" for pod in items(api, f"{CORE}/pods")) == 103, 120)
    _service(api, ports=[HTTP])
    settled(
        api,
        "sizes",
        lambda: len(items(api, SLICES)) > 1,
        lambda: sorted(len(s["endpoints"]) for s in items(api, SLICES)),
    )


def endpoints_of_a_user_are_mirrored(api):
    subsets = [
        {
            "addresses": [{"ip": "192.0.2.1", "hostname": "one", "nodeName": "far"}, {"ip": "2001:db8::1"}],
            "notReadyAddresses": [{"ip": "192.0.2.2"}],
            "ports": [{"name": "http", "port": 8080}],
        },
        {"addresses": [{"ip": "192.0.2.3"}], "ports": [{"port": 9090}]},
    ]
    create(api, f"{CORE}/endpoints", metadata={"labels": {"a": "b"}, "annotations": {"c": "d"}}, subsets=subsets)
    _expect(api, lambda text: True)
    _service(api, selector=None, ports=[HTTP])
    _expect(api, lambda text: text.count("addressType") == 3)
    change(api, ENDPOINTS, {"subsets": subsets[1:]})
    _expect(api, lambda text: text.count("addressType") == 1)
    change(api, ENDPOINTS, {"metadata": {"labels": {"endpointslice.kubernetes.io/skip-mirror": "true"}}})
    _expect(api, lambda text: "addressType" not in text)
