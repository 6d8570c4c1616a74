import pytest

from support.pod_specs import POD, PODS, pod, set_status

BUDGETS = "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets"


def running_pod(api, name="web", ready="True"):
    api.post(PODS, pod(name, nodeName="node-a")).ok()
    set_status(api, f"{PODS}/{name}", phase="Running", conditions=[{"type": "Ready", "status": ready}]).ok()


def budget(api, name="web", allowed=0, healthy=1, observed=1, **spec):
    selector = {"matchLabels": {"app": "web"}}
    api.post(BUDGETS, {"metadata": {"name": name}, "spec": {"minAvailable": 1, "selector": selector, **spec}}).ok()
    counts = {"disruptionsAllowed": allowed, "currentHealthy": healthy, "desiredHealthy": 1}
    set_status(api, f"{BUDGETS}/{name}", observedGeneration=observed, **counts).ok()


def evict(api, name="web", options=None, **query):
    return api.post(f"{PODS}/{name}/eviction", {"metadata": {"name": name}, "deleteOptions": options}, **query)


def test_an_eviction_spends_the_budget(api):
    running_pod(api)
    running_pod(api, "second")
    budget(api, allowed=1)

    assert evict(api, dryRun="All").code == 201
    assert evict(api, options={"gracePeriodSeconds": 5}).code == 201
    refused = evict(api, "second")

    evicted = api.get(POD)
    assert evicted["metadata"]["deletionGracePeriodSeconds"] == 5
    assert evicted["status"]["conditions"][-1]["reason"] == "EvictionByEvictionAPI"
    assert list(api.get(f"{BUDGETS}/web")["status"]["disruptedPods"]) == ["web"]
    assert (refused.code, refused["details"]["causes"][0]["reason"]) == (429, "DisruptionBudget")


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"healthy": 1}, 201),
        ({"healthy": 0}, 429),
        ({"healthy": 0, "unhealthyPodEvictionPolicy": "AlwaysAllow"}, 201),
    ],
)
def test_an_unready_pod_goes_unless_the_workload_needs_it(api, settings, code):
    running_pod(api, ready="False")
    budget(api, **settings)

    assert evict(api).code == code


def test_a_budget_that_is_not_yet_observed_asks_for_a_retry(api):
    running_pod(api)
    budget(api, allowed=1, observed=0)

    assert evict(api).headers["Retry-After"] == "10"


def test_two_budgets_block_an_eviction(api):
    running_pod(api)
    budget(api, allowed=1)
    budget(api, "other", allowed=1)

    assert "more than one PodDisruptionBudget" in evict(api)["message"]


def test_a_failed_precondition_keeps_the_pod(api):
    running_pod(api)

    assert evict(api, options={"preconditions": {"uid": "other"}}).code == 409
    assert "deletionTimestamp" not in api.get(POD)["metadata"]
