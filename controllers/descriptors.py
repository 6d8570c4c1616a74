"""Every controller by name. Its code is imported only when one of its triggers is first written."""

from typing import NamedTuple

from ..registry.catalog.settings import SettingError


class Descriptor(NamedTuple):
    name: str
    code: str  # `module:Class`, below this package
    triggers: tuple[str, ...]  # resources by their names in the log, or "*" for any
    marks: tuple[bytes, ...] = ()  # if given, only an object whose JSON has one of these is a trigger
    # `module:function`. It yields what the controller would make in a new cluster, with all defaults.
    seed: str = ""
    serve: str = ""  # `module:function`, called at every start, for one that adds to the API
    profile: str = ""  # if given, it runs only with this profile


_CLAIMS, _VOLUMES = "persistentvolumeclaims", "persistentvolumes"
_REQUESTS = ("certificatesigningrequests.certificates.k8s.io",)
_TOKEN = b'"kubernetes.io/service-account-token"'
_ATTACHING = b"/controller-managed-attach-detach"
_NAMESPACE = b'"kind":"Namespace"'

DESCRIPTORS = (
    Descriptor("scheduler", "scheduler.controller:Scheduler", ("pods",)),
    Descriptor("kubelet", "kubelet.controller:Kubelet", ("pods",)),
    Descriptor("kubelet", "kubelet.volumes_in_use:VolumesInUse", ("nodes",), (_ATTACHING,)),
    Descriptor("nodeipam", "nodes.ipam:NodeIpam", ("nodes",), profile="kind"),
    Descriptor("nodelifecycle", "nodes.lifecycle:NodeLifecycle", ("nodes",)),
    Descriptor("ttl", "nodes.ttl:NodeTtl", ("nodes",)),
    Descriptor("taint-eviction-controller", "nodes.removal:TaintEviction", ("nodes",), (b'"NoExecute"',)),
    Descriptor("podgc", "nodes.removal:PodCollector", ("pods",)),
    Descriptor("deployment", "workloads.deployment.controller:Deployments", ("deployments.apps",)),
    Descriptor("replicaset", "workloads.replica_set:ReplicaSets", ("replicasets.apps",)),
    Descriptor("replicationcontroller", "workloads.replica_set:ReplicationControllers", ("replicationcontrollers",)),
    Descriptor("statefulset", "workloads.stateful_set.controller:StatefulSets", ("statefulsets.apps",)),
    Descriptor("daemonset", "workloads.daemon_set.controller:DaemonSets", ("daemonsets.apps",)),
    Descriptor("job", "workloads.job.controller:Jobs", ("jobs.batch", "pods"), (b'"kind":"Job"', b"/job-tracking")),
    Descriptor(
        "horizontalpodautoscaling", "autoscaling.controller:Autoscalers", ("horizontalpodautoscalers.autoscaling",)
    ),
    Descriptor("metrics-server", "", (), serve="autoscaling.api:serve"),
    Descriptor("cronjob", "workloads.cron_job.controller:CronJobs", ("cronjobs.batch",)),
    Descriptor(
        "ttl-after-finished", "workloads.job.ending:TimeToLive", ("jobs.batch",), (b'"ttlSecondsAfterFinished"',)
    ),
    Descriptor(
        "garbagecollector",
        "housekeeping.garbage_collector:GarbageCollector",
        ("*",),
        (b'"ownerReferences"', b'"foregroundDeletion"', b'"orphan"'),
    ),
    Descriptor("namespace", "housekeeping.namespace:NamespaceController", ("namespaces",), (b'"deletionTimestamp"',)),
    Descriptor(
        "serviceaccount",
        "housekeeping.service_account:ServiceAccountController",
        ("namespaces", "serviceaccounts"),
        seed="housekeeping.service_account:seed",
    ),
    Descriptor(
        "serviceaccount-token",
        "housekeeping.service_account_token:TokenController",
        ("secrets",),
        (_TOKEN,),
    ),
    Descriptor(
        "legacy-serviceaccount-token-cleaner", "housekeeping.token_cleaner:TokenCleaner", ("secrets",), (_TOKEN,)
    ),
    Descriptor(
        "root-ca-cert-publisher",
        "housekeeping.root_ca_publisher:RootCAPublisher",
        ("namespaces", "configmaps"),
        (_NAMESPACE, b'"kube-root-ca.crt"'),
        seed="housekeeping.root_ca_publisher:seed",
    ),
    Descriptor(
        "clusterrole-aggregation",
        "housekeeping.role_aggregation:RoleAggregationController",
        ("clusterroles.rbac.authorization.k8s.io",),
        seed="housekeeping.role_aggregation:seed",
    ),
    Descriptor("resourcequota", "housekeeping.resource_quota:QuotaController", ("resourcequotas",)),
    Descriptor("disruption", "housekeeping.disruption:DisruptionController", ("poddisruptionbudgets.policy",)),
    Descriptor(
        "disruption", "housekeeping.stale_disruption:StaleDisruptionController", ("pods",), (b'"DisruptionTarget"',)
    ),
    Descriptor(
        "validatingadmissionpolicy-status-controller",
        "housekeeping.policy_status:PolicyStatusController",
        ("validatingadmissionpolicies.admissionregistration.k8s.io",),
    ),
    Descriptor("csrapproving", "certificates.approver:Approver", _REQUESTS),
    Descriptor("csrsigning", "certificates.signer:Signer", _REQUESTS),
    Descriptor("csrcleaner", "certificates.cleaner:Cleaner", _REQUESTS),
    Descriptor(
        "endpoint",
        "network.endpoints:EndpointsController",
        ("services", "endpoints"),
        (b'"selector"', b'"kind":"Endpoints"'),
    ),
    Descriptor("endpointslice", "network.endpoint_slice:EndpointSliceController", ("services",), (b'"selector"',)),
    Descriptor("endpointslicemirroring", "network.mirroring:MirroringController", ("endpoints",)),
    Descriptor(
        "service",
        "network.load_balancer:LoadBalancerController",
        ("services",),
        (b'"LoadBalancer"', b"/load-balancer-cleanup"),
    ),
    Descriptor(
        "service-cidr-controller", "network.service_cidr:ServiceCIDRController", ("servicecidrs.networking.k8s.io",)
    ),
    Descriptor("persistentvolume-binder", "volumes.binder:Binder", (_CLAIMS,)),
    Descriptor("persistentvolume-binder", "volumes.reclaimer:Reclaimer", (_VOLUMES,)),
    Descriptor("persistentvolume-binder", "volumes.recycler:Recycler", (_VOLUMES,), (b'"Recycle"',)),
    Descriptor("provisioner", "volumes.provisioner:Provisioner", (_CLAIMS, _VOLUMES), seed="volumes.provisioner:seed"),
    Descriptor("persistentvolume-expander", "volumes.expander:Expander", (_CLAIMS,)),
    Descriptor("attachdetach", "volumes.attacher:AttachDetach", ("nodes",), (_ATTACHING,)),
    Descriptor("pvc-protection", "volumes.protection:ClaimProtection", (_CLAIMS,)),
    Descriptor("pv-protection", "volumes.protection:VolumeProtection", (_VOLUMES,)),
    Descriptor(
        "volumeattributesclass-protection",
        "volumes.protection:AttributesClassProtection",
        ("volumeattributesclasses.storage.k8s.io",),
    ),
    Descriptor("resourceclaim", "devices.controller:ClaimMaker", ("pods",), (b'"resourceClaims"',)),
    Descriptor("resourceclaim", "devices.controller:ClaimReleaser", ("resourceclaims.resource.k8s.io",)),
    Descriptor(
        "device-taint-eviction-controller",
        "devices.eviction:DeviceTaintEviction",
        ("resourceslices.resource.k8s.io",),
        (b'"NoExecute"',),
    ),
    Descriptor("ephemeral-volume", "volumes.ephemeral:EphemeralVolumeController", ("pods",), (b'"ephemeral"',)),
)


def choose(selection: str) -> frozenset[str]:
    """The names that `all`, `none`, `a,b` or `all,-a` stands for. Raises SettingError."""
    known = {descriptor.name for descriptor in DESCRIPTORS}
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
