import asyncio

import pytest

import kubesim

from support.consumers import PODS, core, pod
from support.http import Api
from support.objects import config_map, widget, widget_definition


@pytest.fixture
def cluster():
    with kubesim.Cluster(controllers="resourcequota") as running:
        yield running


def limit(cluster, **hard):
    cluster.create(core("ResourceQuota", "limit", spec={"hard": hard}))
    cluster.settle()


def used(cluster):
    cluster.settle()
    return cluster.get("quota", "limit")["status"].get("used", {})


@pytest.mark.parametrize("in_a_file", [False, True])
async def test_creates_at_the_same_moment_never_pass_the_limit(in_a_file, tmp_path):
    with kubesim.Cluster(controllers="resourcequota", data=tmp_path / "db" if in_a_file else None) as cluster:
        limit(cluster, configmaps="10")

        creates = (cluster.aio.create(config_map(f"map-{number}")) for number in range(40))
        results = await asyncio.gather(*creates, return_exceptions=True)

        assert [getattr(result, "code", 201) for result in results].count(403) == 30
        assert len(cluster.list("configmaps")) == 10
        assert used(cluster) == {"configmaps": "10"}


def test_charge_for_a_create_that_fails_is_given_back(cluster):
    limit(cluster, configmaps="2")
    cluster.create(config_map("a"))
    with pytest.raises(kubesim.ApiError, match="already exists"):
        cluster.create(config_map("a"))
    assert used(cluster) == {"configmaps": "1"}


def test_dry_run_is_checked_but_not_charged(cluster):
    limit(cluster, cpu="1")
    with Api(cluster.kubeconfig) as api:
        for cpu, code in (("1", 201), ("1", 201), ("2", 403)):
            assert api.post(PODS, pod(container={"resources": {"requests": {"cpu": cpu}}}), dryRun="All").code == code


def test_custom_resources_are_counted_once_they_are_served(cluster):
    limit(cluster, **{"count/widgets.example.com": "1"})
    assert used(cluster) == {}

    cluster.create(widget_definition())
    assert used(cluster) == {"count/widgets.example.com": "0"}
    cluster.create(widget("a"))
    with pytest.raises(kubesim.ApiError, match="exceeded quota: limit"):
        cluster.create(widget("b"))


def test_pod_that_will_not_go_stops_counting(cluster):
    limit(cluster, pods="1")
    cluster.create(pod(nodeName="lost"))
    cluster.delete("pod", "web")
    assert used(cluster) == {"pods": "1"}

    cluster.clock.advance(65)

    assert used(cluster) == {"pods": "0"}


def test_usage_follows_a_restored_snapshot(cluster):
    limit(cluster, configmaps="5")
    cluster.create(config_map("a"))
    saved = cluster.snapshot()
    cluster.create(config_map("b"))
    cluster.restore(saved)
    cluster.delete("configmap", "a")
    assert used(cluster) == {"configmaps": "0"}
