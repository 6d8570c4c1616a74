import itertools

import pytest

import kubesim
from support.http import Api

_namespaces = (f"test-{number}" for number in itertools.count())


@pytest.fixture(scope="session")
def shared_cluster():
    with kubesim.Cluster(controllers="none") as cluster:
        yield cluster


@pytest.fixture
def api(shared_cluster):
    """A client with a namespace of its own, on a bare API server that other tests use too."""
    with Api(shared_cluster.kubeconfig, next(_namespaces)) as client:
        client.post("/api/v1/namespaces", {"metadata": {"name": client.ns}}).ok()
        yield client


@pytest.fixture
def bare():
    """A fresh cluster with no controllers."""
    with kubesim.Cluster(controllers="none") as cluster:
        yield cluster


@pytest.fixture
def own_api(bare):
    """A client of `bare`, for a test that changes what is cluster-wide."""
    with Api(bare.kubeconfig) as client:
        yield client
