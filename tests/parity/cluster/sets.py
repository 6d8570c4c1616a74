"""StatefulSets and DaemonSets."""

from ._observed import events, made, reaches
from ._paths import CLAIMS, DAEMONS, PODS, SET
from ._workload import APPS, change, items, names, pods, remove, settled, template, workload

REVISIONS = f"{APPS}/controllerrevisions"
CLAIM = {
    "metadata": {"name": "data"},
    "spec": {"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}


def _claims(api):
    return [
        [
            found["metadata"]["name"],
            found["metadata"]["labels"],
            [o["kind"] for o in found["metadata"].get("ownerReferences", [])],
        ]
        for found in items(api, CLAIMS)
    ]


def _running_daemon(api, **spec):
    workload(api, "daemonsets", **spec)
    reaches(api, DAEMONS, numberReady=1)


def stateful_pods_have_an_identity(api):
    workload(api, "statefulsets", replicas=2, serviceName="peers", ordinals={"start": 5})
    reaches(api, SET, lambda: [made(api, PODS), made(api, REVISIONS), events(api, "StatefulSet")], readyReplicas=2)


def stateful_set_rolls_forward_and_back(api):
    workload(api, "statefulsets", replicas=2)
    reaches(api, SET, readyReplicas=2)
    change(api, SET, {"spec": {"template": template("web:2")}})
    reaches(api, SET, lambda: pods(api), observedGeneration=2, updatedReplicas=2, readyReplicas=2)
    api.kubectl("rollout", "undo", "statefulset/web")
    reaches(
        api, SET, lambda: [pods(api), made(api, REVISIONS)], observedGeneration=3, updatedReplicas=2, readyReplicas=2
    )
    api.kubectl("rollout", "status", "statefulset/web")


def ordered_set_stops_at_a_pod_that_is_not_ready(api):
    workload(api, "statefulsets", template(outcome="NotReady"), replicas=3)
    reaches(api, SET, lambda: names(api, PODS), replicas=1)


def parallel_set_does_not_wait(api):
    workload(api, "statefulsets", template(outcome="NotReady"), replicas=3, podManagementPolicy="Parallel")
    reaches(api, SET, lambda: names(api, PODS), replicas=3)


def stateful_set_updates_on_delete(api):
    workload(api, "statefulsets", replicas=2, updateStrategy={"type": "OnDelete"})
    reaches(api, SET, readyReplicas=2)
    change(api, SET, {"spec": {"template": template("web:2")}})
    reaches(api, SET, lambda: pods(api), observedGeneration=2)
    remove(api, f"{PODS}/web-0")
    reaches(api, SET, lambda: pods(api), updatedReplicas=1, readyReplicas=2)


def claims_follow_the_retention_policy(api):
    policy = {"whenScaled": "Delete", "whenDeleted": "Delete"}
    spec = {"volumeClaimTemplates": [CLAIM], "persistentVolumeClaimRetentionPolicy": policy}
    workload(api, "statefulsets", replicas=2, podManagementPolicy="Parallel", **spec)
    reaches(api, SET, lambda: [_claims(api), events(api, "StatefulSet")], replicas=2)
    change(api, SET, {"spec": {"replicas": 1}})
    settled(api, "scaled", lambda: len(_claims(api)) == 1, lambda: _claims(api))
    remove(api, SET)
    settled(api, "deleted", lambda: not _claims(api), lambda: pods(api))


def daemon_pod_is_tied_to_its_node(api):
    workload(api, "daemonsets", template(tolerations=[{"key": "a", "operator": "Exists"}]))
    reaches(api, DAEMONS, lambda: [made(api, PODS), made(api, REVISIONS), events(api, "DaemonSet")], numberReady=1)


def daemon_set_rolls_forward_and_back(api):
    _running_daemon(api)
    change(api, DAEMONS, {"spec": {"template": template("web:2")}})
    reaches(api, DAEMONS, lambda: pods(api), observedGeneration=2, updatedNumberScheduled=1, numberReady=1)
    api.kubectl("rollout", "undo", "daemonset/web")
    reaches(
        api,
        DAEMONS,
        lambda: [pods(api), made(api, REVISIONS)],
        observedGeneration=3,
        updatedNumberScheduled=1,
        numberReady=1,
    )


def surging_daemon_set_keeps_the_old_pod(api):
    _running_daemon(api, updateStrategy={"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})
    change(api, DAEMONS, {"spec": {"template": template("web:2", "NotReady")}})
    reaches(api, DAEMONS, lambda: pods(api), observedGeneration=2)
    change(api, DAEMONS, {"spec": {"template": template("web:3", "Running")}})
    reaches(api, DAEMONS, lambda: pods(api), observedGeneration=3, updatedNumberScheduled=1)


def daemon_leaves_a_node_that_it_no_longer_selects(api):
    _running_daemon(api)
    change(api, DAEMONS, {"spec": {"template": template(nodeSelector={"disk": "none-has-it"})}})
    reaches(api, DAEMONS, lambda: pods(api), observedGeneration=2, numberMisscheduled=0)
