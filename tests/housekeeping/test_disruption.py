from support.consumers import PODS, pod
from support.http import Api
from support.objects import deployment, names


def budget(selector, **spec):
    metadata = {"name": "web"}
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": metadata,
        "spec": {"selector": selector, **spec},
    }


def status(kube):
    kube.settle()
    return kube.get("pdb", "web")["status"]


def test_eviction_waits_for_the_replacement_of_the_last_one(kube):
    kube.apply([deployment(replicas=3), budget({"matchLabels": {"app": "web"}}, maxUnavailable=1)])
    assert status(kube)["disruptionsAllowed"] == 1
    first, second, _ = names(kube.list("pods"))
    kube.patch("node", "node-0", {"spec": {"unschedulable": True}})

    with Api(kube.kubeconfig) as api:

        def evict(name):
            kube.settle()
            return api.post(
                f"{PODS}/{name}/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
            ).code

        assert (evict(first), evict(second)) == (201, 429)
        kube.patch("node", "node-0", {"spec": {"unschedulable": False}})
        assert evict(second) == 201


def test_selector_without_a_plain_label_is_followed_too(kube):
    kube.create(budget({"matchExpressions": [{"key": "app", "operator": "Exists"}]}, minAvailable=1))
    kube.apply([pod("a"), pod("b"), pod("c", metadata={"labels": {}})])
    assert status(kube)["currentHealthy"] == 2

    kube.patch("pod", "a", {"metadata": {"labels": None}})

    assert status(kube)["currentHealthy"] == 1


def test_announced_disruption_that_never_comes_is_forgotten(kube):
    kube.apply([pod(), budget({}, minAvailable=0)])
    kube.settle()
    now = kube.clock.now().strftime("%Y-%m-%dT%H:%M:%SZ")
    condition = {"type": "DisruptionTarget", "status": "True", "lastTransitionTime": now}
    kube.patch("pod", "web", {"status": {"conditions": [condition]}}, type="strategic", subresource="status")
    kube.patch("pdb", "web", {"status": {"disruptedPods": {"web": now}}}, subresource="status")
    kube.clock.advance(100)
    assert status(kube)["currentHealthy"] == 0

    kube.clock.advance(25)

    assert status(kube)["currentHealthy"] == 1
    conditions = {found["type"]: found["status"] for found in kube.get("pod", "web")["status"]["conditions"]}
    assert conditions["DisruptionTarget"] == "False"
