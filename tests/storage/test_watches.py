"""The recorded scenarios of watches and lists, which tests/parity plays in memory, on a data file."""

import pytest

import kubesim

from parity import scenarios
from parity.client import Server
from parity.test_parity import check, recorded
from support.programs import require

CASES = [
    pytest.param(suite, name, scenario, id=name)
    for suite in ("watch", "lists")
    for name, scenario in scenarios.load("suites", suite).items()
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with kubesim.Cluster(controllers="none", data=tmp_path_factory.mktemp("watches") / "cluster.db") as cluster:
        yield Server(cluster.kubeconfig, require)


@pytest.mark.parametrize(("suite", "name", "scenario"), CASES)
def test_a_data_file_gives_the_real_servers_answers(server, suite, name, scenario):
    check(recorded("suites", suite), name, scenarios.play(name, scenario, server))
