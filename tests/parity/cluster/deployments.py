"""Deployments, ReplicaSets and ReplicationControllers."""

from ._observed import events, made, messages, reaches
from ._paths import DEPLOYMENT
from ._workload import APPS, CORE, change, create, items, names, pods, remove, replica_sets, settled, template, workload

SETS = f"{APPS}/replicasets"
COMPLETE = "Progressing=True NewReplicaSetAvailable"


def _at(api, generation, **wanted):
    reaches(api, DEPLOYMENT, lambda: [replica_sets(api), pods(api)], observedGeneration=generation, **wanted)


def _running(api, **spec):
    workload(api, "deployments", **spec)
    _at(api, 1, conditions=COMPLETE)


def replica_set_carries_the_deployments_notes(api):
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template(), "replicas": 2, "minReadySeconds": 1}
    create(api, f"{APPS}/deployments", spec=spec, metadata={"annotations": {"team": "a"}})
    _at(api, 1, conditions=COMPLETE)
    api.note("made", [made(api, SETS), made(api, f"{CORE}/pods"), made(api, f"{APPS}/deployments")])
    api.note("told", [messages(api, DEPLOYMENT), events(api, "Deployment"), events(api, "ReplicaSet")])


def hash_of_a_rich_template(api):
    probe = {"httpGet": {"path": "/", "port": "http", "httpHeaders": [{"name": "A", "value": "b"}]}}
    container = {
        "name": "web",
        "image": "web:1",
        "args": ["a", "b c"],
        "tty": True,
        "env": [
            {"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "B", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k", "optional": True}}},
            {"name": "C", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
        ],
        "envFrom": [{"configMapRef": {"name": "c"}}],
        "resources": {
            "requests": {"cpu": "100m", "memory": "100Mi"},
            "limits": {"cpu": "2", "memory": "128Mi", "ephemeral-storage": "10G"},
        },
        "readinessProbe": probe,
        "livenessProbe": {"tcpSocket": {"port": 80}},
        "startupProbe": {"grpc": {"port": 81}},
        "lifecycle": {"preStop": {"sleep": {"seconds": 3}}},
        "securityContext": {"capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}},
    }
    term = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": "zone"}
    pod = template(
        containers=[container],
        serviceAccountName="default",
        securityContext={"fsGroup": 1, "seLinuxOptions": {"level": "s0"}},
        hostAliases=[{"ip": "192.0.2.1", "hostnames": ["a"]}],
        tolerations=[{"operator": "Exists"}],
        affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}},
        volumes=[
            {"name": "a", "emptyDir": {"sizeLimit": "1Gi"}},
            {"name": "b", "configMap": {"name": "c"}},
            {"name": "c", "projected": {"sources": [{"secret": {"name": "s"}}]}},
            {"name": "d", "csi": {"driver": "example.com", "fsType": "ext4"}},
        ],
    )
    workload(api, "deployments", pod, replicas=0)
    settled(api, "names", lambda: names(api, SETS), lambda: names(api, SETS))


def recreate_empties_the_old_set_first(api):
    _running(api, replicas=2, strategy={"type": "Recreate"})
    change(api, DEPLOYMENT, {"spec": {"template": template("web:2", "NotReady")}})
    _at(api, 2, updatedReplicas=2, readyReplicas=0)
    api.note("told", events(api, "Deployment"))


def paused_deployment_scales_but_does_not_roll(api):
    _running(api, replicas=1)
    change(api, DEPLOYMENT, {"spec": {"paused": True, "replicas": 2, "template": template("web:2")}})
    _at(api, 2, readyReplicas=2)
    change(api, DEPLOYMENT, {"spec": {"paused": False}})
    _at(api, 3, updatedReplicas=2, conditions=COMPLETE)


def stuck_rollout_scales_in_proportion(api):
    _running(api, replicas=10, strategy={"rollingUpdate": {"maxSurge": 3, "maxUnavailable": 2}})
    change(api, DEPLOYMENT, {"spec": {"template": template("web:2", "NotReady")}})
    _at(api, 2, updatedReplicas=5)
    change(api, DEPLOYMENT, {"spec": {"replicas": 15}})
    _at(api, 3, replicas=18)
    change(api, DEPLOYMENT, {"spec": {"replicas": 0}})
    _at(api, 4, replicas=0)


def history_is_trimmed_and_reused(api):
    workload(api, "deployments", revisionHistoryLimit=1)
    for generation, image in enumerate(("web:2", "web:3", "web:2"), 1):
        _at(api, generation, conditions=COMPLETE)
        change(api, DEPLOYMENT, {"spec": {"template": template(image)}})
    _at(api, 4, conditions=COMPLETE)
    api.note("sets", made(api, SETS))


def refused_pods_show_on_the_deployment(api):
    workload(api, "deployments", template(serviceAccountName="missing"))
    _at(api, 1, conditions="ReplicaFailure")
    api.note("told", [messages(api, DEPLOYMENT), events(api, "ReplicaSet")])


def orphaned_replica_set_is_adopted_again(api):
    _running(api, replicas=2)
    before = names(api, f"{CORE}/pods")
    remove(api, DEPLOYMENT, propagationPolicy="Orphan")
    api.until(lambda: api.get(DEPLOYMENT).code == 404, 90)
    _running(api, replicas=2)
    api.note("same pods", before == names(api, f"{CORE}/pods"))


def relabelled_pod_is_let_go(api):
    workload(api, "replicasets", replicas=1)
    reaches(api, f"{SETS}/web", readyReplicas=1)
    change(api, f"{CORE}/pods/{names(api, f'{CORE}/pods')[0]}", {"metadata": {"labels": {"app": "debug"}}})
    settled(api, "pods", lambda: len(pods(api)) == 2, lambda: pods(api))


def cheapest_pod_goes_first(api):
    workload(api, "replicasets", replicas=3)
    reaches(api, f"{SETS}/web", readyReplicas=3)
    dear = {"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": "5"}}}
    change(api, f"{CORE}/pods/{names(api, f'{CORE}/pods')[1]}", dear)
    settled(api, "pods", lambda: True, lambda: pods(api))
    change(api, f"{SETS}/web", {"spec": {"replicas": 1}})
    reaches(
        api,
        f"{SETS}/web",
        lambda: [pod["metadata"].get("annotations") for pod in items(api, f"{CORE}/pods")],
        replicas=1,
    )


def replication_controller_scales(api):
    path = f"{CORE}/replicationcontrollers/web"
    create(api, f"{CORE}/replicationcontrollers", spec={"replicas": 3, "template": template()})
    reaches(api, path, lambda: pods(api), readyReplicas=3)
    change(api, path, {"spec": {"replicas": 1}})
    reaches(api, path, lambda: [made(api, f"{CORE}/pods"), events(api, "ReplicationController")], replicas=1)


def set_of_the_right_size_keeps_an_older_note_and_stops_the_rollout(api):
    _running(api, replicas=2)
    note = {"deployment.kubernetes.io/desired-replicas": "3"}
    change(api, f"{SETS}/{names(api, SETS)[0]}", {"metadata": {"annotations": note}})
    api.wait(1)
    change(api, DEPLOYMENT, {"spec": {"template": template("web:2")}})
    _at(api, 2)
    change(api, DEPLOYMENT, {"spec": {"replicas": 1}})
    _at(api, 3, updatedReplicas=1, replicas=1, conditions=COMPLETE)
