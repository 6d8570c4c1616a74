import pytest

from support.consumers import core, pod, service
from support.objects import deployment, revision


def slices(kube):
    kube.settle()
    return kube.list("endpointslices", labels="kubernetes.io/service-name=web")


def addresses(kube, name):
    kube.settle()
    return [entry["ip"] for entry in kube.get("service", name)["status"]["loadBalancer"].get("ingress", ())]


def test_one_changed_pod_rewrites_one_slice(kube):
    kube.apply([service(), deployment(replicas=120)])
    before = slices(kube)
    assert sorted(len(found["endpoints"]) for found in before) == [20, 100]

    name = before[0]["endpoints"][0]["targetRef"]["name"]
    kube.patch("pod", name, {"metadata": {"annotations": {"kubesim/outcome": "NotReady"}}})

    after = slices(kube)
    assert after[0]["endpoints"][0]["conditions"] == {"ready": False, "serving": False, "terminating": False}
    assert revision(after[1]) == revision(before[1])


@pytest.mark.kubesim(controllers="endpointslice,endpoint", service_cluster_ip_range="10.96.0.0/16,fd00::/108")
def test_endpoint_has_each_family_and_the_zone_of_its_node(kube):
    kube.apply([service(ipFamilyPolicy="RequireDualStack", trafficDistribution="PreferClose"), pod(nodeName="far")])
    ips, ready = [{"ip": "192.0.2.1"}, {"ip": "2001:db8::1"}], [{"type": "Ready", "status": "True"}]
    kube.patch(
        "pod", "web", {"status": {"podIP": "192.0.2.1", "podIPs": ips, "conditions": ready}}, subresource="status"
    )
    assert [found["endpoints"] for found in slices(kube)] == [None, None]

    kube.create(core("Node", "far", {"labels": {"topology.kubernetes.io/zone": "north"}}))

    by_family = {found["addressType"]: found["endpoints"][0] for found in slices(kube)}
    assert [by_family[family]["addresses"] for family in ("IPv4", "IPv6")] == [["192.0.2.1"], ["2001:db8::1"]]
    assert by_family["IPv4"]["hints"] == {"forZones": [{"name": "north"}]}
    assert [address["ip"] for address in kube.get("endpoints", "web")["subsets"][0]["addresses"]] == ["192.0.2.1"]


def test_endpoints_without_a_service_are_left_alone(kube):
    kube.create(core("Endpoints", "manual", subsets=[{"addresses": [{"ip": "192.0.2.1"}]}]))
    kube.create(service())
    kube.settle()
    assert kube.get("endpoints", "manual")["subsets"]


def test_load_balancers_get_addresses_of_their_own(kube):
    kube.apply([service(name, type="LoadBalancer") for name in "ab"])
    kube.create(service("asked", type="LoadBalancer", loadBalancerIP="192.0.2.7"))
    kube.create(service("foreign", type="LoadBalancer", loadBalancerClass="example.com/other"))

    assert sorted(addresses(kube, "a") + addresses(kube, "b")) == ["198.19.0.1", "198.19.0.2"]
    assert addresses(kube, "asked") == ["192.0.2.7"]
    assert addresses(kube, "foreign") == []

    kube.patch("service", "a", {"spec": {"type": "ClusterIP"}})
    assert addresses(kube, "a") == []
