"""Every scenario gets the answers that were recorded from the real server. scripts/compare_api.py records them."""

from functools import cache

import pytest

import kubesim

from parity import scenarios
from parity.client import Server
from parity.compare import first_difference
from parity.known_differences import WORDING
from support.programs import require

SERVICE_RANGE = "127.96.0.0/16"
recorded = cache(scenarios.recorded)


def cases(folder):
    return [
        pytest.param(suite, name, scenario, id=name)
        for suite in scenarios.suites(folder)
        for name, scenario in scenarios.load(folder, suite).items()
    ]


@pytest.fixture(scope="module")
def server():
    with kubesim.Cluster(controllers="none", service_cluster_ip_range=SERVICE_RANGE) as cluster:
        yield Server(cluster.kubeconfig, require)


def check(real, name, ours):
    assert name in real, "it has no recorded answers: run scripts/compare_api.py --record"
    if difference := first_difference(real[name], ours, "behaviour"):
        pytest.fail("\n".join(difference), pytrace=False)
    if difference := first_difference(real[name], ours, "wording"):
        if name in WORDING:
            pytest.xfail(WORDING[name])
        pytest.fail("\n".join(difference), pytrace=False)
    assert name not in WORDING, "it is no longer a known difference"


@pytest.mark.parametrize(("suite", "name", "scenario"), cases("suites"))
def test_api(server, suite, name, scenario):
    check(recorded("suites", suite), name, scenarios.play(name, scenario, server))


@pytest.mark.parametrize(("suite", "name", "scenario"), cases("cluster"))
def test_controllers(suite, name, scenario):
    with kubesim.Cluster(service_cluster_ip_range=SERVICE_RANGE) as cluster:
        ours = scenarios.play(name, scenario, Server(cluster.kubeconfig, require, cluster.clock.advance))
    check(recorded("cluster", suite), name, ours)


@pytest.mark.parametrize(("suite", "name", "scenario"), cases("versions"))
def test_versions(suite, name, scenario):
    version, gates, runtime_config, controllers = scenarios.choices_of(suite)
    with kubesim.Cluster(
        kubernetes_version=version,
        feature_gates=gates,
        runtime_config=runtime_config,
        controllers="all" if controllers else "none",
        service_cluster_ip_range=SERVICE_RANGE,
    ) as cluster:
        ours = scenarios.play(name, scenario, Server(cluster.kubeconfig, require, cluster.clock.advance))
    check(recorded("versions", suite), name, ours)
