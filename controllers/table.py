"""Every controller by name. Its code is imported only when one of its triggers is first written."""

from typing import NamedTuple

from ..registry.settings import SettingError


class Entry(NamedTuple):
    name: str
    code: str  # `module:Class`, below this package
    triggers: tuple[str, ...]  # resources by their names in the log, or "*" for any
    marks: tuple[bytes, ...] = ()  # if given, only an object whose JSON has one of these is a trigger
    # `module:function`. Given the Plane, it yields what the controller would make in a new cluster, with all defaults.
    seed: str = ""
    serve: str = ""  # `module:function`, called with the Plane at every start, for one that adds to the API


_CLAIMS, _VOLUMES = "persistentvolumeclaims", "persistentvolumes"
_NAMESPACE = b'"kind":"Namespace"'

TABLE = (
    Entry("scheduler", "scheduler.controller:Scheduler", ("pods",)),
    Entry("kubelet", "kubelet.controller:Kubelet", ("pods",)),
    Entry("nodelifecycle", "nodes.lifecycle:NodeLifecycle", ("nodes",)),
    Entry("taint-eviction-controller", "nodes.removal:TaintEviction", ("nodes",), (b'"NoExecute"',)),
    Entry("podgc", "nodes.removal:PodCollector", ("pods",)),
    Entry("deployment", "workloads.deployment.controller:Deployments", ("deployments.apps",)),
    Entry("replicaset", "workloads.replica_set:ReplicaSets", ("replicasets.apps",)),
    Entry("replicationcontroller", "workloads.replica_set:ReplicationControllers", ("replicationcontrollers",)),
    Entry("statefulset", "workloads.stateful_set.controller:StatefulSets", ("statefulsets.apps",)),
    Entry("daemonset", "workloads.daemon_set:DaemonSets", ("daemonsets.apps",)),
    Entry("job", "workloads.job.controller:Jobs", ("jobs.batch", "pods"), (b'"kind":"Job"', b"/job-tracking")),
    Entry("horizontalpodautoscaling", "autoscaling.controller:Autoscalers", ("horizontalpodautoscalers.autoscaling",)),
    Entry("metrics-server", "", (), seed="autoscaling.api:seed", serve="autoscaling.api:serve"),
    Entry("cronjob", "workloads.job.cron_job:CronJobs", ("cronjobs.batch",)),
    Entry("ttl-after-finished", "workloads.job.ending:TimeToLive", ("jobs.batch",), (b'"ttlSecondsAfterFinished"',)),
    Entry(
        "garbagecollector",
        "housekeeping.garbage_collector:GarbageCollector",
        ("*",),
        (b'"ownerReferences"', b'"foregroundDeletion"', b'"orphan"'),
    ),
    Entry("namespace", "housekeeping.namespace:NamespaceController", ("namespaces",), (b'"deletionTimestamp"',)),
    Entry(
        "serviceaccount",
        "housekeeping.service_account:ServiceAccountController",
        ("namespaces", "serviceaccounts"),
        seed="housekeeping.service_account:seed",
    ),
    Entry(
        "serviceaccount-token",
        "housekeeping.service_account_token:TokenController",
        ("secrets",),
        (b'"kubernetes.io/service-account-token"',),
    ),
    Entry(
        "root-ca-cert-publisher",
        "housekeeping.root_ca_publisher:RootCAPublisher",
        ("namespaces", "configmaps"),
        (_NAMESPACE, b'"kube-root-ca.crt"'),
        seed="housekeeping.root_ca_publisher:seed",
    ),
    Entry(
        "clusterrole-aggregation",
        "housekeeping.role_aggregation:RoleAggregationController",
        ("clusterroles.rbac.authorization.k8s.io",),
        seed="housekeeping.role_aggregation:seed",
    ),
    Entry("resourcequota", "housekeeping.resource_quota:QuotaController", ("resourcequotas",)),
    Entry("disruption", "housekeeping.disruption:DisruptionController", ("poddisruptionbudgets.policy",)),
    Entry("disruption", "housekeeping.stale_disruption:StaleDisruptionController", ("pods",), (b'"DisruptionTarget"',)),
    Entry("endpoint", "network.endpoints:EndpointsController", ("services",), (b'"selector"',)),
    Entry("endpointslice", "network.endpoint_slice:EndpointSliceController", ("services",), (b'"selector"',)),
    Entry("endpointslicemirroring", "network.mirroring:MirroringController", ("endpoints",)),
    Entry("service", "network.load_balancer:LoadBalancerController", ("services",), (b'"LoadBalancer"',)),
    Entry("service-cidr-controller", "network.service_cidr:ServiceCIDRController", ("servicecidrs.networking.k8s.io",)),
    Entry("persistentvolume-binder", "volumes.binder:Binder", (_CLAIMS,)),
    Entry("persistentvolume-binder", "volumes.reclaimer:Reclaimer", (_VOLUMES,)),
    Entry("provisioner", "volumes.provisioner:Provisioner", (_CLAIMS, _VOLUMES), seed="volumes.provisioner:seed"),
    Entry("pvc-protection", "volumes.protection:ClaimProtection", (_CLAIMS,)),
    Entry("pv-protection", "volumes.protection:VolumeProtection", (_VOLUMES,)),
    Entry(
        "volumeattributesclass-protection",
        "volumes.protection:AttributesClassProtection",
        ("volumeattributesclasses.storage.k8s.io",),
    ),
    Entry("ephemeral-volume", "volumes.ephemeral:EphemeralVolumeController", ("pods",), (b'"ephemeral"',)),
)


def choose(selection: str) -> frozenset[str]:
    """The names that `all`, `none`, `a,b` or `all,-a` stands for. Raises SettingError."""
    known = {entry.name for entry in TABLE}
    words = [word.strip() for word in selection.split(",")]
    if words == ["none"]:
        return frozenset()
    everything = "all" in words or "*" in words
    named = [word for word in words if word not in ("all", "*")]
    for word in named:
        if word.removeprefix("-") not in known:
            choices = ", ".join(sorted(known))
            raise SettingError(f"there is no controller {word!r}: give all, none, a,b or all,-a, out of {choices}")
    wanted = known if everything else {word for word in named if not word.startswith("-")}
    if not wanted and named:
        raise SettingError(f"the controllers {selection!r} leave nothing to take away from: write all,{selection}")
    return frozenset(wanted - {word[1:] for word in named if word.startswith("-")})
