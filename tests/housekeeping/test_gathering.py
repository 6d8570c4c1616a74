"""One object that lists many others is not written for each of them, and still ends up whole."""

import pytest

AGGREGATED = {"rbac.authorization.k8s.io/aggregate-to-view": "true"}


@pytest.mark.parametrize("settles", [True, False])
def test_roles_made_one_by_one_all_reach_the_role_that_gathers_them(kube, settles):
    def is_whole(admin):
        return sum(rule["resources"] == ["*"] for rule in admin["rules"]) == 100

    for number in range(100):
        rules = [{"apiGroups": [f"g{number}"], "resources": ["*"], "verbs": ["get"]}]
        head = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"}
        kube.create(head | {"metadata": {"name": f"r{number}", "labels": AGGREGATED}, "rules": rules})

    if settles:
        kube.settle()
    assert is_whole(kube.get("clusterroles", "admin") if settles else kube.wait_for("clusterroles", "admin", is_whole))
