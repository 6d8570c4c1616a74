"""Why the scheduler leaves a pod waiting, and what the autoscaler says without metrics."""

from ._observed import events, messages
from ._workload import APPS, CORE, change, create, has, remove, settled, status, template, workload

POD = f"{CORE}/pods/web"
HOST = "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
AUTOSCALERS = "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers"


def _waits(api, **spec):
    create(api, f"{CORE}/pods", **template(**spec))
    settled(api, "waits", lambda: status(api, POD)["conditions"], lambda: messages(api, POD))


def _runs(api, name="web"):
    has(api, f"{CORE}/pods/{name}", phase="Running")


def _first(api, **spec):
    create(api, f"{CORE}/pods", "first", **template(**spec))
    _runs(api, "first")


def _asking(**resources):
    return [{"name": "web", "image": "web:1", "resources": {"limits": resources}}]


def _affinity(kind):
    return {kind: {REQUIRED: [{"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": HOST}]}}


def no_node_has_the_label(api):
    _waits(api, nodeSelector={"disk": "none-has-it"})
    api.note("managers", sorted(entry["manager"] for entry in _quietly(api, POD)["metadata"]["managedFields"]))


def _quietly(api, path):
    with api.unrecorded():
        return api.get(path)


def no_node_has_the_name(api):
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["elsewhere"]}]}
    _waits(api, affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}})


def no_node_is_large_enough(api):
    _waits(api, containers=_asking(cpu="33", memory="1Ti", **{"example.com/widget": "1"}))


def room_is_made_by_another_pods_end(api):
    _first(api, containers=_asking(memory="100Gi"))
    _waits(api, containers=_asking(memory="100Gi"))
    remove(api, f"{CORE}/pods/first")
    _runs(api)


def host_port_is_taken(api):
    containers = [{"name": "web", "image": "web:1", "ports": [{"containerPort": 80, "hostPort": 8123}]}]
    _first(api, containers=containers)
    _waits(api, containers=containers)


def pod_avoids_another(api):
    _first(api)
    _waits(api, affinity=_affinity("podAntiAffinity"))


def pod_is_avoided_by_another(api):
    _first(api, affinity=_affinity("podAntiAffinity"))
    _waits(api)


def pod_waits_for_company(api):
    term = {"labelSelector": {"matchLabels": {"app": "db"}}, "topologyKey": HOST}
    _waits(api, affinity={"podAffinity": {REQUIRED: [term]}})
    create(api, f"{CORE}/pods", "db", metadata={"labels": {"app": "db"}}, spec=template()["spec"])
    _runs(api)


def spreading_needs_its_label(api):
    _waits(api, topologySpreadConstraints=[{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}])


def spreading_needs_more_domains(api):
    rule = {"maxSkew": 1, "minDomains": 2, "topologyKey": HOST, "whenUnsatisfiable": "DoNotSchedule"}
    _first(api)
    _waits(api, topologySpreadConstraints=[rule | {"labelSelector": {"matchLabels": {"app": "web"}}}])


def claim_is_missing(api):
    _waits(api, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])


def claim_is_not_bound(api):
    spec = {"storageClassName": "", "accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Pi"}}}
    create(api, f"{CORE}/persistentvolumeclaims", "data", spec=spec)
    settled(api, "claim", lambda: True, lambda: status(api, f"{CORE}/persistentvolumeclaims/data"))
    _waits(api, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])


def gate_holds_a_pod_back(api):
    _waits(api, schedulingGates=[{"name": "example.com/wait"}])
    change(api, POD, {"spec": {"schedulingGates": None}})
    _runs(api)
    settled(
        api, "told", lambda: events(api, "Pod"), lambda: [told for told in events(api, "Pod") if "scheduler" in told]
    )


def _autoscaler(api, name="web", kind="Deployment", **spec):
    target = {"apiVersion": "apps/v1", "kind": kind, "name": "web"}
    create(api, AUTOSCALERS, name, spec={"scaleTargetRef": target, "maxReplicas": 2, **spec})


def _autoscaler_says(api, reason, summary=messages):
    path = f"{AUTOSCALERS}/web"
    settled(api, reason, lambda: reason in str(status(api, path)), lambda: [status(api, path), summary(api, path)])


def autoscaler_has_no_target(api):
    _autoscaler(api)
    _autoscaler_says(api, "FailedGetScale")
    api.note("told", events(api, "HorizontalPodAutoscaler"))


def autoscaler_names_no_kind(api):
    _autoscaler(api, kind="Nothing")
    _autoscaler_says(api, "FailedGetScale")


def autoscaler_leaves_zero_alone(api):
    workload(api, "deployments", replicas=0)
    _autoscaler(api)
    _autoscaler_says(api, "ScalingDisabled")


def autoscaler_lowers_replicas_and_then_lacks_metrics(api):
    workload(api, "deployments", replicas=3)
    _autoscaler(api)
    _autoscaler_says(api, "FailedGetResourceMetric", lambda *_: status(api, f"{APPS}/deployments/web"))
    api.note("told", [told for told in events(api, "HorizontalPodAutoscaler") if "Rescale" in told])
