"""The two faults that `fail` has for the sweep's sake."""

import time

import pytest

from support.http import Api
from support.objects import CONFIG_MAPS, config_map, names

ROLE = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"}
BINDING = {
    "apiVersion": "rbac.authorization.k8s.io/v1",
    "kind": "RoleBinding",
    "metadata": {"name": "writer"},
    "roleRef": ROLE,
    "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": "default"}],
}
POD = "{apiVersion: v1, kind: Pod, metadata: {name: writer}, spec: {containers: [{name: main, image: writer}]}}"


def test_a_watch_that_lags_gets_every_event_late_and_in_order(bare, own_api):
    fault = bare.fail(resource="configmaps", lag=0.2)
    own_api.get(CONFIG_MAPS).ok()
    with own_api.watch(CONFIG_MAPS) as events:
        began = time.monotonic()
        bare.apply([config_map("a"), config_map("b")])
        assert names([next(events)["object"], next(events)["object"]]) == ["a", "b"]
        assert time.monotonic() - began > 0.19
    assert fault.hits == 1


def test_a_crash_follows_the_write_and_strikes_only_a_container(kube):
    answered = []

    @kube.container(image="writer")
    def writer(container):
        with Api(container.kubeconfig) as api:
            answered.append(api.post(CONFIG_MAPS, config_map("page")).code)
        container.wait()

    fault = kube.fail(resource="configmaps", crash=True, times=1)
    with Api(kube.kubeconfig) as outsider:
        outsider.post(CONFIG_MAPS, config_map("other")).ok()
    kube.apply([BINDING, POD])
    pod = kube.wait_for("pod", "writer", "jsonpath={.status.containerStatuses[0].restartCount}=1", timeout=60)
    kube.settle()
    assert pod["status"]["containerStatuses"][0]["lastState"]["terminated"]["exitCode"] == 137
    assert (answered, fault.hits) == ([409], 1)


@pytest.mark.parametrize("rule", [{"verb": "get", "lag": 1}, {"verb": "watch", "crash": True}])
def test_each_is_refused_where_it_cannot_strike(shared_cluster, rule):
    with pytest.raises(ValueError, match=r"is for \w+ only"):
        shared_cluster.fail(**rule)
