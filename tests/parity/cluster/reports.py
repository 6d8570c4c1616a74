"""Public reports about controllers, in inputs of our own. The comment above each scenario names its source."""

from ._observe import read
from ._paths import BUDGETS, CLAIMS, CLASSES, JOB, PODS, SET
from ._workload import (
    APPS,
    CORE,
    SELECTOR,
    change,
    create,
    has,
    items,
    job,
    names,
    remove,
    settled,
    status,
    template,
    workload,
)

SCALERS = "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers"
ROOM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def _images(api):
    return {pod["metadata"]["name"]: pod["spec"]["containers"][0]["image"] for pod in items(api, PODS)}


def _reasons(api, kind):
    return sorted(
        {f"{e['type']} {e['reason']}" for e in items(api, f"{CORE}/events") if e["involvedObject"]["kind"] == kind}
    )


def _messages(api, path):
    return sorted(
        f"{c['type']}={c['status']} {c.get('reason')}: {c.get('message')}"
        for c in read(api, path)["status"].get("conditions") or []
    )


def _after(api, seconds, label, summary):
    """For a state that is right because nothing happens."""
    api.wait(seconds)
    settled(api, label, lambda: True, summary)


def _replace(api, name):
    uid = read(api, f"{PODS}/{name}")["metadata"]["uid"]
    remove(api, f"{PODS}/{name}")
    api.until(lambda: (pod := read(api, f"{PODS}/{name}")) and pod["metadata"]["uid"] != uid, 90)


def _scaler(api, name, **target):
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name, **target}
    create(api, SCALERS, name, spec={"scaleTargetRef": reference, "maxReplicas": 3})


def _claimant(name, claim="data"):
    return template(volumes=[{"name": name, "persistentVolumeClaim": {"claimName": claim}}])


def _lose_a_pod_mid_rollout(api, **spec):
    workload(api, "statefulsets", replicas=3, **spec)
    has(api, SET, readyReplicas=3)
    change(api, SET, {"spec": {"template": template("web:2", "NotReady")}})
    settled(api, "stuck", lambda: _images(api).get("web-2") == "web:2", lambda: _images(api))
    _replace(api, "web-0")
    _after(api, 5, "replaced", lambda: [_images(api), status(api, SET)])


# kubernetes/website 37203
def pod_lost_during_a_rollout_returns_with_the_old_template(api):
    _lose_a_pod_mid_rollout(api, updateStrategy={"type": "RollingUpdate"})


# The control for the one above: here `rollingUpdate` is defaulted.
def pod_lost_during_a_default_rollout(api):
    _lose_a_pod_mid_rollout(api)


# kubernetes 83282
def stateful_pod_waits_for_a_terminating_claim(api):
    create(
        api, CLAIMS, "data-web-0", metadata={"finalizers": ["example.com/hold"]}, spec=ROOM | {"storageClassName": ""}
    )
    remove(api, f"{CLAIMS}/data-web-0")
    api.wait(2)
    workload(
        api,
        "statefulsets",
        volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": ROOM | {"storageClassName": ""}}],
    )
    _after(api, 8, "held", lambda: {"pods": names(api, PODS), "told": _reasons(api, "StatefulSet")})


# kubernetes 132144
def suspended_job_with_no_completions(api):
    job(api, suspend=True, completions=0)
    settled(
        api, "job", lambda: status(api, JOB)["conditions"], lambda: [status(api, JOB), sorted(read(api, JOB)["status"])]
    )


# kubernetes 112027
def autoscalers_of_two_deployments_with_shared_labels(api):
    for name in ("web", "canary"):
        create(api, f"{APPS}/deployments", name, spec={"selector": SELECTOR, "template": template(f"{name}:1")})
        has(api, f"{APPS}/deployments/{name}", readyReplicas=1)
    for name in ("web", "canary"):
        _scaler(api, name)
    _after(
        api, 40, "conditions", lambda: [status(api, f"{SCALERS}/{name}")["conditions"] for name in ("web", "canary")]
    )


# kubernetes PR 56178, 92475
def preemption_spares_the_pod_under_a_budget(api):
    def big(name, rank):
        with api.unrecorded():
            api.post(
                "/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": f"{api.id}-{name}"}, "value": rank}
            )
        api.wait(1)
        pod = template(priorityClassName=f"{api.id}-{name}")
        pod["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "12"}}
        create(api, PODS, name, metadata={"labels": {"role": name}}, spec=pod["spec"])
        has(api, f"{PODS}/{name}", phase="Running")

    big("guarded", 10)
    big("plain", 20)
    create(api, BUDGETS, spec={"selector": {"matchLabels": {"role": "guarded"}}, "minAvailable": 1})
    settled(
        api,
        "budget",
        lambda: status(api, f"{BUDGETS}/web").get("currentHealthy"),
        lambda: status(api, f"{BUDGETS}/web"),
    )
    big("urgent", 100)
    _after(api, 5, "left", lambda: names(api, PODS))


# kubernetes 79888
def late_binding_claim_that_names_a_missing_volume(api):
    with api.unrecorded():
        api.post(
            CLASSES,
            {
                "metadata": {"name": api.id},
                "provisioner": "example.com/disk",
                "volumeBindingMode": "WaitForFirstConsumer",
            },
        )
    create(api, CLAIMS, "data", spec=ROOM | {"storageClassName": api.id, "volumeName": "absent"})
    api.wait(2)
    create(api, PODS, **_claimant("data"))
    _after(
        api,
        8,
        "state",
        lambda: [_messages(api, f"{PODS}/web"), read(api, f"{CLAIMS}/data")["metadata"].get("annotations")],
    )
