"""The Leases and the pod ranges of nodes."""

import subprocess
from datetime import datetime

import pytest

import kubesim

from support.consumers import core
from support.programs import require
from support.workloads import run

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
