"""Cluster IPs and node ports: given, given back, and kept."""

import pytest
from kinds.manifests import assert_refused, parse, stored, submit

import kubesim

from support.http import Api

IP_ADDRESSES = "/apis/networking.k8s.io/v1/ipaddresses"
CHOSEN = "spec: {type: NodePort, clusterIP: 10.96.0.50, ports: [{port: 80, nodePort: 30050}]}"


def make(api, name, change=""):
    return submit(api, "Service", f"metadata: {{name: {name}}}, {change}")


def held(api):
    """Whether the chosen address is taken, and whether the chosen node port is."""
    wishes = ("spec: {clusterIP: 10.96.0.50}", "spec: {type: NodePort, ports: [{port: 80, nodePort: 30050}]}")
    replies = [make(api, f"probe-{index}", wish) for index, wish in enumerate(wishes)]
    for index, reply in enumerate(replies):
        api.delete(f"/api/v1/namespaces/{{ns}}/services/probe-{index}")
        if reply.code != 201:
            assert_refused(reply, "spec...already allocated")
    return [reply.code != 201 for reply in replies]


@pytest.mark.parametrize(
    ("patch", "still_held"),
    [
        ("spec: {type: LoadBalancer}", [True, True]),
        ("spec: {clusterIP: null, clusterIPs: null, ports: [{port: 81}]}", [True, True]),
        ("spec: {type: ClusterIP}", [True, False]),
        ("spec: {type: ExternalName, externalName: example.com}", [False, False]),
    ],
)
def test_a_change_of_type_gives_back_what_is_no_longer_needed(own_api, patch, still_held):
    own_api.patch(stored(own_api, "Service", CHOSEN), parse(patch)).ok()
    assert held(own_api) == still_held


def test_deleting_a_service_frees_its_address_and_removes_its_endpoints(own_api):
    path, endpoints = stored(own_api, "Service", CHOSEN), stored(own_api, "Endpoints")
    assert own_api.get(f"{IP_ADDRESSES}/10.96.0.50")["spec"]["parentRef"]["name"] == "default"

    own_api.delete(path).ok()
    assert own_api.get(f"{IP_ADDRESSES}/10.96.0.50").code == 404
    assert own_api.get(endpoints).code == 404
    assert held(own_api) == [False, False]


def test_a_refused_create_and_a_dry_run_hold_nothing(own_api):
    assert make(own_api, "Bad", CHOSEN).code == 422
    submit(own_api, "Service", CHOSEN, dryRun="All").ok()
    assert held(own_api) == [False, False]


def test_the_made_up_port_of_a_dry_run_fits_its_field(api):
    ports = [{"name": "a", "port": 1, "nodePort": 2**31 - 1}, {"name": "b", "port": 2}]
    service = {"metadata": {"name": "last"}, "spec": {"type": "NodePort", "ports": ports}}

    answer = api.post("/api/v1/namespaces/default/services?dryRun=All", service)

    assert answer["spec"]["ports"][1]["nodePort"] == -(2**31)


def test_what_is_held_survives_a_restart(tmp_path):
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as first, Api(first.kubeconfig) as api:
        stored(api, "Service", CHOSEN)
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as second, Api(second.kubeconfig) as api:
        assert held(api) == [True, True]


def test_what_is_held_follows_a_restored_snapshot(bare, own_api):
    without = bare.snapshot()
    stored(own_api, "Service", CHOSEN)
    with_service = bare.snapshot()

    bare.restore(without)
    assert held(own_api) == [False, False]
    bare.restore(with_service)
    assert held(own_api) == [True, True]


def test_a_full_range_is_extended_by_a_service_cidr():
    with (
        kubesim.Cluster(controllers="none", service_cluster_ip_range="10.0.0.0/29") as small,
        Api(small.kubeconfig) as api,
    ):
        given = {make(api, name)["spec"]["clusterIP"] for name in "abcde"}
        assert given == {f"10.0.0.{last}" for last in range(2, 7)}
        assert make(api, "f")["message"].endswith("range is full")

        stored(api, "ServiceCIDR", "spec: {cidrs: [10.7.0.0/24]}")
        assert make(api, "f")["spec"]["clusterIP"].startswith("10.7.0.")


def test_a_second_family_comes_and_goes():
    with (
        kubesim.Cluster(controllers="none", service_cluster_ip_range="10.0.0.0/24,fd00::/112") as dual,
        Api(dual.kubeconfig) as api,
    ):
        path = stored(api, "Service")
        spec = api.patch(path, parse("spec: {ipFamilyPolicy: PreferDualStack}"))["spec"]
        first, second = spec["clusterIPs"]
        assert (spec["ipFamilies"], second[:6]) == (["IPv4", "IPv6"], "fd00::")

        assert api.patch(path, parse("spec: {ipFamilyPolicy: SingleStack}"))["spec"]["clusterIPs"] == [first]
        assert api.get(f"{IP_ADDRESSES}/{second}").code == 404
