"""A write in memory is stored at once, and one to a data file waits in a queue, so these tests run both ways."""

import pytest

import kubesim

from support.http import Api


@pytest.fixture(params=["in memory", "in a file"])
def data_file(request, tmp_path):
    return tmp_path / "cluster.db" if request.param == "in a file" else None


@pytest.fixture
def bare(data_file):
    with kubesim.Cluster(controllers="none", data=data_file) as cluster:
        yield cluster


@pytest.fixture
def api(bare):
    with Api(bare.kubeconfig) as client:
        yield client
