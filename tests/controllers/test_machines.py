"""The Leases and the pod ranges of nodes."""

import json
import subprocess
from datetime import datetime
from itertools import islice

import pytest

import kubesim

from support.consumers import core
from support.programs import require
from support.workloads import events, run

pytestmark = pytest.mark.kubesim(nodes=2)


def renewals(kube):
    leases = kube.list("leases", namespace="kube-node-lease")
    return {lease["spec"]["holderIdentity"]: datetime.fromisoformat(lease["spec"]["renewTime"]) for lease in leases}


def test_lease_is_fresh_until_its_node_falls_silent(kube):
    before = renewals(kube)
    silent = {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}
    kube.patch("node", "node-1", silent, type="strategic", subresource="status")
    kube.clock.advance(3600)
    after = renewals(kube)
    assert (after["node-0"] - before["node-0"]).total_seconds() >= 3600
    assert after["node-1"] == before["node-1"]


def test_lease_goes_with_its_node(kube):
    assert kube.get("lease", "node-1", namespace="kube-node-lease")["spec"]["leaseDurationSeconds"] == 40
    kube.delete("node", "node-1")
    kube.settle()
    assert [*renewals(kube)] == ["node-0"]


def test_watcher_sees_a_lease_from_the_start(kube):
    arguments = ["get", "--raw", "/apis/coordination.k8s.io/v1/leases?watch=1&timeoutSeconds=1"]
    printed = subprocess.run([require("kubectl"), *arguments], check=True, timeout=60, capture_output=True).stdout
    assert b'"holderIdentity":"node-1"' in printed


def test_lease_is_renewed_again_and_again_under_a_watch(kube, monkeypatch):
    monkeypatch.setattr("kubesim.controllers.nodes.heartbeats._RENEWAL_SECONDS", 0.02)
    path = "/apis/coordination.k8s.io/v1/leases?watch=1&timeoutSeconds=60&fieldSelector=metadata.name=node-1"
    with subprocess.Popen([require("kubectl"), "get", "--raw", path], stdout=subprocess.PIPE) as watcher:
        seen = [json.loads(line)["object"]["spec"]["renewTime"] for line in islice(watcher.stdout, 4)]
        watcher.terminate()
    assert (len(set(seen)), seen) == (4, sorted(seen))


def test_first_nodes_are_announced_to_who_asks_and_when_they_go(kube):
    described = subprocess.run([require("kubectl"), "describe", "node/node-1"], timeout=60, capture_output=True).stdout
    assert b"Node node-1 event: Registered Node node-1 in Controller" in described
    kube.delete("node", "node-1")
    kube.settle()
    assert len(events(kube, "RegisteredNode")) == 2
    assert events(kube, "RemovingNode") == ["Node node-1 event: Removing Node node-1 from Controller"]
    kube.clock.advance(3700)
    assert events(kube, "RegisteredNode") == []


def test_removed_node_is_not_announced_again_after_a_restart(tmp_path):
    with kubesim.Cluster(nodes=2, data=tmp_path / "data") as kube:
        kube.delete("node", "node-1")
        kube.settle()
    with kubesim.Cluster(nodes=1, data=tmp_path / "data") as kube:
        kube.settle()
        assert len(events(kube, "RemovingNode")) == 1


def test_ttl_rises_above_100_nodes_and_falls_below_90():
    def ttls():
        kube.settle()
        return {node["metadata"]["annotations"]["node.alpha.kubernetes.io/ttl"] for node in kube.list("nodes")}

    with kubesim.Cluster(nodes=100, controllers="ttl") as kube:
        assert ttls() == {"0"}
        kube.create(core("Node", "extra"))
        assert ttls() == {"15"}
        for number in range(11):
            kube.delete("node", f"node-{number}")
        assert ttls() == {"15"}
        kube.delete("node", "extra")
        assert ttls() == {"0"}


def test_time_passes_without_renewals_that_nobody_reads(kube):
    renewals(kube)
    first = kube.create(core("ConfigMap", "first"))
    kube.clock.advance(86400)
    second = kube.create(core("ConfigMap", "second"))
    assert int(second["metadata"]["resourceVersion"]) == int(first["metadata"]["resourceVersion"]) + 1


@pytest.mark.parametrize(("profile", "added"), [(None, None), ("kind", "10.244.2.0/24")])
def test_each_node_has_a_range_of_its_own(profile, added):
    with kubesim.Cluster(nodes=2, **({"profile": profile} if profile else {})) as kube:
        run(kube, core("Node", "own"))
        assert [node["spec"].get("podCIDR") for node in kube.list("nodes")] == ["10.244.0.0/24", "10.244.1.0/24", added]
