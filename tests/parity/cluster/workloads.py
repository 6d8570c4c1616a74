"""What the controllers make of workloads, owners and namespaces."""

import tempfile

from ._paths import DEPLOYMENT, JOB, SET
from ._workload import (
    APPS,
    BATCH,
    CORE,
    SELECTOR,
    change,
    create,
    has,
    items,
    job,
    names,
    pods,
    remove,
    replica_sets,
    settled,
    status,
    template,
    workload,
)


def _rolled_out(api, generation, ready):
    def done():
        found = status(api, DEPLOYMENT)
        return found.get("observedGeneration", 0) >= generation and found.get("readyReplicas", 0) == ready

    settled(api, "deployment", done, lambda: [status(api, DEPLOYMENT), replica_sets(api), pods(api)])


def _job_ended(api):
    def done():
        return any(c.startswith(("Complete=", "Failed=")) for c in status(api, JOB)["conditions"])

    settled(api, "job", done, lambda: [status(api, JOB), pods(api)])


def _owned_by(owner, **reference):
    metadata = owner["metadata"]
    return {"apiVersion": "v1", "kind": "ConfigMap", "name": metadata["name"], "uid": metadata["uid"], **reference}


def _running(api, replicas):
    workload(api, "deployments", replicas=replicas)
    _rolled_out(api, 1, replicas)


def deployment_becomes_available(api):
    _running(api, 3)


def deployment_rolls_forward_and_back(api):
    _running(api, 2)
    change(api, DEPLOYMENT, {"spec": {"template": template("web:2")}})
    _rolled_out(api, 2, 2)
    api.kubectl("rollout", "undo", "deployment/web")
    _rolled_out(api, 3, 2)
    api.kubectl("rollout", "history", "deployment/web")


def bad_rollout_keeps_old_pods(api):
    _running(api, 4)
    change(api, DEPLOYMENT, {"spec": {"template": template("web:2", "NotReady")}})
    _rolled_out(api, 2, 3)


def stuck_rollout_passes_its_deadline(api):
    workload(api, "deployments", template(outcome="NotReady"), progressDeadlineSeconds=2)
    api.until(lambda: status(api, DEPLOYMENT).get("updatedReplicas"), 90)
    settled(api, "deployment", lambda: "Deadline" in str(status(api, DEPLOYMENT)), lambda: status(api, DEPLOYMENT))


def deleted_pod_is_replaced(api):
    _running(api, 2)
    gone = names(api, f"{CORE}/pods")[0]
    remove(api, f"{CORE}/pods/{gone}")
    settled(api, "pods", lambda: gone not in names(api, f"{CORE}/pods"), lambda: pods(api))


def replica_set_adopts_a_stray_pod(api):
    create(api, f"{CORE}/pods", "stray", **template("stray:1"))
    workload(api, "replicasets", replicas=2)
    settled(api, "pods", lambda: status(api, f"{APPS}/replicasets/web").get("readyReplicas") == 2, lambda: pods(api))


def stateful_set_names_its_pods_and_scales_down_from_the_end(api):
    workload(api, "statefulsets", replicas=3, serviceName="web")
    for replicas in (3, 1):
        change(api, SET, {"spec": {"replicas": replicas}})
        settled(
            api,
            "set",
            lambda n=replicas: status(api, SET).get("readyReplicas") == n,
            lambda: [status(api, SET), names(api, f"{CORE}/pods"), pods(api)],
        )


def stateful_set_partition_holds_back_low_ordinals(api):
    workload(api, "statefulsets", replicas=3, updateStrategy={"rollingUpdate": {"partition": 2}})
    has(api, SET, readyReplicas=3)
    change(api, SET, {"spec": {"template": template("web:2")}})
    settled(
        api,
        "set",
        lambda: "web:2 Running" in str(pods(api)),
        lambda: [status(api, SET), pods(api), len(items(api, f"{APPS}/controllerrevisions"))],
    )


def daemon_set_runs_on_the_node(api):
    workload(api, "daemonsets")
    path = f"{APPS}/daemonsets/web"
    settled(api, "set", lambda: status(api, path).get("numberReady"), lambda: [status(api, path), pods(api)])


def job_runs_to_its_completions(api):
    job(api, completions=3, parallelism=2)
    _job_ended(api)


def indexed_job_lists_its_indexes(api):
    job(api, completions=3, parallelism=3, completionMode="Indexed")
    _job_ended(api)


def job_fails_at_its_backoff_limit(api):
    job(api, "Failed", backoffLimit=0)
    _job_ended(api)


def finished_job_is_removed_after_its_time_to_live(api):
    job(api, ttlSecondsAfterFinished=1)
    settled(api, "left", lambda: not names(api, f"{BATCH}/jobs") and not pods(api), lambda: pods(api))


def pod_without_a_fitting_node_stays_pending(api):
    create(api, f"{CORE}/pods", **template(nodeSelector={"disk": "none-has-it"}))
    path = f"{CORE}/pods/web"
    settled(api, "pod", lambda: status(api, path)["conditions"], lambda: status(api, path))


def pod_gets_its_service_account(api):
    spec = create(api, f"{CORE}/pods", **template())["spec"]
    api.note(
        "account",
        [
            spec["serviceAccountName"],
            spec["volumes"][0]["projected"],
            spec["containers"][0]["volumeMounts"][0]["mountPath"],
        ],
    )
    api.post(f"{CORE}/pods", {"metadata": {"name": "other"}, "spec": template(serviceAccountName="missing")["spec"]})


def service_gets_endpoints(api):
    workload(api, "deployments", replicas=2)
    create(api, f"{CORE}/services", spec={"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": "http"}]})

    def slices():
        found = items(api, "/apis/discovery.k8s.io/v1/namespaces/{ns}/endpointslices")
        return [[s["metadata"]["labels"], s["ports"], [e["conditions"] for e in s["endpoints"] or []]] for s in found]

    settled(api, "slices", lambda: str(slices()).count("'ready': True") == 2, slices)


def deleting_a_deployment_removes_its_pods(api):
    _running(api, 2)
    remove(api, DEPLOYMENT)
    settled(api, "left", lambda: not pods(api), lambda: replica_sets(api))


def orphaning_keeps_dependents(api):
    owner = create(api, f"{CORE}/configmaps", "owner")
    create(api, f"{CORE}/secrets", "child", metadata={"ownerReferences": [_owned_by(owner)]})
    api.until(lambda: "kube-root-ca.crt" in names(api, f"{CORE}/configmaps"))
    settled(api, "before", lambda: True, lambda: names(api, f"{CORE}/secrets"))
    remove(api, f"{CORE}/configmaps/owner", propagationPolicy="Orphan")
    settled(
        api,
        "owners",
        lambda: "owner" not in names(api, f"{CORE}/configmaps"),
        lambda: [s["metadata"].get("ownerReferences") for s in items(api, f"{CORE}/secrets")],
    )


def foreground_deletion_waits_for_a_blocking_dependent(api):
    owner = create(api, f"{CORE}/configmaps", "owner")
    create(
        api,
        f"{CORE}/secrets",
        "child",
        metadata={"finalizers": ["example.com/hold"], "ownerReferences": [_owned_by(owner, blockOwnerDeletion=True)]},
    )
    settled(api, "before", lambda: True, lambda: names(api, f"{CORE}/secrets"))
    remove(api, f"{CORE}/configmaps/owner", propagationPolicy="Foreground")
    settled(
        api,
        "held",
        lambda: "deletionTimestamp" in items(api, f"{CORE}/secrets")[0]["metadata"],
        lambda: [c["metadata"].get("finalizers") for c in items(api, f"{CORE}/configmaps")],
    )
    change(api, f"{CORE}/secrets/child", {"metadata": {"finalizers": None}})
    settled(api, "left", lambda: "owner" not in names(api, f"{CORE}/configmaps"), lambda: names(api, f"{CORE}/secrets"))


def namespace_deletion_waits_for_finalizers(api):
    create(api, f"{CORE}/secrets", "plain")
    create(api, f"{CORE}/secrets", "held", metadata={"finalizers": ["example.com/hold"]})
    remove(api, CORE)
    settled(
        api,
        "held",
        lambda: "SomeFinalizersRemain" in str(status(api, CORE)),
        lambda: [status(api, CORE), names(api, f"{CORE}/secrets")],
    )
    change(api, f"{CORE}/secrets/held", {"metadata": {"finalizers": None}})
    api.until(lambda: api.get(CORE).code == 404, 90)


def quota_counts_usage_and_stops_a_replica_set(api):
    create(api, f"{CORE}/resourcequotas", spec={"hard": {"pods": "2"}})
    quota, path = f"{CORE}/resourcequotas/web", f"{APPS}/replicasets/web"
    api.until(lambda: status(api, quota).get("used"), 90)
    workload(api, "replicasets", replicas=3)
    settled(
        api,
        "quota",
        lambda: len(pods(api)) == 2 and status(api, path)["conditions"],
        lambda: [status(api, quota), status(api, path)["conditions"]],
    )


def disruption_budget_counts_healthy_pods(api):
    workload(api, "deployments", replicas=3)
    path = "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets"
    create(api, path, spec={"selector": SELECTOR, "minAvailable": "50%"})
    settled(
        api, "budget", lambda: status(api, f"{path}/web").get("currentHealthy") == 3, lambda: status(api, f"{path}/web")
    )


def claim_binds_to_a_matching_volume(api):
    common = {"storageClassName": api.id, "accessModes": ["ReadWriteOnce"]}
    create(
        api,
        "/api/v1/persistentvolumes",
        api.id,
        spec={**common, "capacity": {"storage": "2Gi"}, "hostPath": {"path": "/data"}},
    )
    create(api, f"{CORE}/persistentvolumeclaims", spec={**common, "resources": {"requests": {"storage": "1Gi"}}})
    claim, volume = f"{CORE}/persistentvolumeclaims/web", f"/api/v1/persistentvolumes/{api.id}"
    settled(
        api, "claim", lambda: status(api, claim)["phase"] == "Bound", lambda: [status(api, claim), status(api, volume)]
    )


def autoscaler_raises_replicas_to_its_minimum(api):
    workload(api, "deployments", replicas=1)
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    create(
        api,
        "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers",
        spec={"scaleTargetRef": target, "minReplicas": 3, "maxReplicas": 5},
    )
    _rolled_out(api, 2, 3)


def helm_waits_for_a_release(api):
    with tempfile.TemporaryDirectory() as folder, api.unrecorded():
        api.helm("create", f"{folder}/web")
        installed = api.helm("install", "web", f"{folder}/web", "--wait", "--timeout", "80s")
    api.note("deployed", "STATUS: deployed" in installed)
    api.kubectl("rollout", "status", "deployment/web")
    api.kubectl("get", "deployments")
