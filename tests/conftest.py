import itertools

import pytest
from hypothesis import HealthCheck, settings

import kubesim

from support.http import Api

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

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
