"""The admission plugins that are on by default, apart from ServiceAccount.

They read from caches, so a scenario polls with a dry run until the plugin has seen what it needs.
"""

from ._samples import location, merged, prepare, sample, submit

RESTRICTED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


def _container(**fields):
    return [{"name": "main", "image": "web:1", **fields}]


def _pod(api, name=None, **spec):
    return sample(api, "pod", name, spec=spec)


def _sized(api, name=None, **resources):
    return _pod(api, name, containers=_container(resources=resources))


def _claim(api, size, name=None, **spec):
    return sample(api, "persistentvolumeclaim", name, spec={"resources": {"requests": {"storage": size}}, **spec})


def _try(api, body):
    return submit(api, body, dryRun="All")


def _until_refused(api, body):
    api.until(lambda: _try(api, body).code == 403)


def _until_accepted(api, body):
    api.until(lambda: _try(api, body).code == 201)


# NamespaceLifecycle


def lifecycle_missing_namespace(api):
    path = f"/api/v1/namespaces/{api.id}/configmaps"
    api.post(path, sample(api, "configmap"))
    api.apply(f"{path}/subject", sample(api, "configmap"), "alice")
    api.get(path)
    api.delete(f"{path}/subject")


def lifecycle_terminating_namespace(api):
    path = prepare(api, sample(api, "configmap"))
    api.delete("/api/v1/namespaces/{ns}")
    late = sample(api, "configmap", "late")
    _until_refused(api, late)
    submit(api, late)
    api.apply(location(late), late, "alice")
    api.patch(path, {"data": {"still": "possible"}})
    api.delete(path)


def lifecycle_immortal_namespaces(api):
    for name in ("default", "kube-system", "kube-public"):
        api.delete(f"/api/v1/namespaces/{name}", dryRun="All")


# LimitRanger


def _limit(api, **limit):
    prepare(api, sample(api, "limitrange", spec={"limits": [limit]}))


def limits_defaults(api):
    _limit(api, type="Container", default={"cpu": "500m", "memory": "256Mi"}, defaultRequest={"cpu": "100m"})
    api.until(lambda: _try(api, _pod(api))["spec"]["containers"][0]["resources"])
    submit(api, _pod(api, initContainers=[{"name": "first", "image": "first:1"}]))
    submit(api, _sized(api, "own-limit", limits={"cpu": "2"}))
    submit(api, _sized(api, "above-the-default", requests={"cpu": "1"}))
    submit(api, sample(api, "deployment"))


def limits_per_container(api):
    _limit(api, type="Container", min={"cpu": "100m"}, max={"cpu": "2"}, maxLimitRequestRatio={"cpu": "4"})
    _until_refused(api, _sized(api, limits={"cpu": "3"}))
    for request, limit in [("50m", "100m"), ("1", "3"), ("100m", "1"), ("10m", "5"), ("500m", "2")]:
        _try(api, _sized(api, requests={"cpu": request}, limits={"cpu": limit}))


def limits_per_pod(api):
    _limit(api, type="Pod", max={"memory": "1Gi"})
    _until_refused(api, _pod(api))
    _try(api, _pod(api))
    half = {"image": "web:1", "resources": {"limits": {"memory": "600Mi"}}}
    _try(api, _pod(api, containers=[half | {"name": "a"}, half | {"name": "b"}]))
    _try(api, _pod(api, containers=[half | {"name": "a"}], initContainers=[half | {"name": "b"}]))


def limits_per_claim(api):
    _limit(api, type="PersistentVolumeClaim", min={"storage": "1Gi"}, max={"storage": "5Gi"})
    _until_refused(api, _claim(api, "6Gi"))
    for size in ("500Mi", "6Gi", "5Gi"):
        _try(api, _claim(api, size))


# ResourceQuota


def _quota(api, hard, probe, **spec):
    """A quota with nothing used, as its controller would leave it. `probe` is an object that it counts and has room for."""
    path = prepare(api, sample(api, "resourcequota", spec={"hard": hard, **spec}), {"hard": hard})
    _until_refused(api, probe)  # because usage is unknown so far
    with api.unrecorded():
        api.patch(f"{path}/status", {"status": {"used": dict.fromkeys(hard, "0")}})
    _until_accepted(api, probe)
    return path


def quota_without_status(api):
    path = prepare(api, sample(api, "resourcequota", spec={"hard": {"pods": "0"}}))
    _try(api, _pod(api))
    api.patch(f"{path}/status", {"status": {"hard": {"pods": "0"}}})
    _until_refused(api, _pod(api))
    _try(api, _pod(api))


def quota_counts_pods(api):
    path = _quota(api, {"pods": "1"}, _pod(api))
    submit(api, _pod(api, "first"))
    api.get(path)
    submit(api, _pod(api, "second"))
    api.delete(location(_pod(api, "first")))
    submit(api, _pod(api, "second"))


def quota_adds_up_resources(api):
    def pod(name, cpu, memory):
        return _sized(api, name, requests={"cpu": cpu}, limits={"memory": memory})

    path = _quota(api, {"requests.cpu": "1", "limits.memory": "1Gi"}, pod("probe", "1m", "1Mi"))
    for body in (
        _pod(api, "unsized"),
        pod("first", "600m", "512Mi"),
        pod("both-over", "500m", "1Gi"),
        pod("fits", "0.4", "512Mi"),
    ):
        submit(api, body)
    api.table(path)


def quota_counts_any_kind(api):
    path = _quota(
        api, {"configmaps": "1", "count/deployments.apps": "1", "count/secrets": "0"}, sample(api, "configmap")
    )
    for which in ("configmap", "deployment", "secret"):
        for name in ("first", "second"):
            submit(api, sample(api, which, name))
    api.table(path)


def quota_counts_services(api):
    path = _quota(
        api, {"services": "3", "services.nodeports": "1", "services.loadbalancers": "0"}, sample(api, "service")
    )
    submit(api, sample(api, "service-loadbalancer", "balanced"))
    submit(api, sample(api, "service-nodeport", "exposed"))
    submit(api, sample(api, "service"))
    api.patch(location(sample(api, "service")), {"spec": {"type": "NodePort"}})
    api.table(path)


def quota_adds_up_storage(api):
    path = _quota(
        api,
        {"requests.storage": "10Gi", "fast.storageclass.storage.k8s.io/requests.storage": "2Gi"},
        _claim(api, "1Gi"),
    )
    submit(api, _claim(api, "3Gi", "fast", storageClassName="fast"))
    submit(api, _claim(api, "8Gi", "first"))
    submit(api, _claim(api, "3Gi", "second"))
    api.table(path)


def quota_scopes(api):
    path = _quota(api, {"pods": "1"}, _pod(api), scopes=["BestEffort", "NotTerminating"])
    for body in (
        _pod(api, "first"),
        _pod(api, "second"),
        _sized(api, "sized", requests={"cpu": "1"}),
        _pod(api, "brief", activeDeadlineSeconds=5),
    ):
        submit(api, body)
    api.table(path)


# Priority


def priority_from_class(api):
    prepare(api, sample(api, "priorityclass-polite"))
    _until_accepted(api, _pod(api, priorityClassName=api.id))
    submit(api, _pod(api, priorityClassName=api.id))
    for spec in ({"priority": 5}, {"priority": 1000000}, {"preemptionPolicy": "PreemptLowerPriority"}):
        _try(api, _pod(api, "other", priorityClassName=api.id, **spec))
    api.put(location(_pod(api)), _pod(api, priorityClassName=api.id))


def priority_without_own_class(api):
    for spec in (
        {"priorityClassName": api.id},
        {"priorityClassName": "system-node-critical"},
        {"priority": 5},
        {"preemptionPolicy": "Never"},
    ):
        _try(api, _pod(api, **spec))
    _try(api, sample(api, "priorityclass", f"system-{api.id}"))
    api.delete("/apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical", dryRun="All")


# DefaultTolerationSeconds, TaintNodesByCondition, StorageObjectInUseProtection, PersistentVolumeClaimResize


def default_tolerations(api):
    not_ready = {"key": "node.kubernetes.io/not-ready", "operator": "Exists"}
    for toleration in (
        {"operator": "Exists"},
        {"operator": "Exists", "effect": "NoSchedule"},
        not_ready | {"effect": "NoExecute", "tolerationSeconds": 5},
        not_ready | {"effect": "NoSchedule"},
        not_ready,
    ):
        _try(api, _pod(api, tolerations=[toleration]))


def new_nodes_are_not_ready(api):
    _try(api, sample(api, "node", spec={"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]}))
    body = sample(api, "node", status={"conditions": [{"type": "Ready", "status": "True"}]})
    submit(api, body)
    api.patch(location(body), {"spec": {"taints": None}})
    api.delete(location(body))


def storage_is_protected(api):
    for which in ("persistentvolumeclaim", "persistentvolume", "volumeattributesclass"):
        body = sample(api, which, metadata={"finalizers": ["example.com/own"]})
        submit(api, body)
        api.delete(location(body))
        api.table(location(body))
        api.patch(location(body), {"metadata": {"finalizers": None}})
        api.get(location(body))


def claims_grow_if_their_class_allows(api):
    def resize(size, **options):
        return api.patch(path, {"spec": {"resources": {"requests": {"storage": size}}}}, **options)

    path = prepare(api, _claim(api, "2Gi", storageClassName=api.id), {"phase": "Bound", "capacity": {"storage": "2Gi"}})
    resize("3Gi")
    prepare(api, sample(api, "storageclass", allowVolumeExpansion=True))
    api.until(lambda: resize("3Gi", dryRun="All").code == 200)
    resize("3Gi")
    resize("1Gi")


# RuntimeClass


def runtime_class_is_merged_in(api):
    prepare(api, sample(api, "runtimeclass-sandbox"))
    _until_accepted(api, _pod(api, runtimeClassName=api.id))
    for spec in ({"nodeSelector": {"pool": "a"}}, {"nodeSelector": {"sandbox": "false"}}, {"overhead": {"cpu": "1"}}):
        _try(api, _pod(api, runtimeClassName=api.id, **spec))


def runtime_class_missing(api):
    _try(api, _pod(api, runtimeClassName=api.id))
    _try(api, _pod(api, overhead={"cpu": "1"}))


# PodSecurity


def _labels(**modes):
    return {
        "metadata": {
            "labels": {f"pod-security.kubernetes.io/{mode.replace('_', '-')}": level for mode, level in modes.items()}
        }
    }


def _guard(api, **modes):
    """Create this scenario's namespace, with its labels there from the start."""
    submit(api, sample(api, "namespace", **_labels(**modes)))


def security_baseline(api):
    _guard(api, enforce="baseline")
    for spec in (
        {},
        {"hostNetwork": True, "hostPID": True},
        {"volumes": [{"name": "host", "hostPath": {"path": "/var/log"}}]},
        {
            "securityContext": {
                "sysctls": [{"name": "kernel.msgmax", "value": "1"}],
                "seccompProfile": {"type": "Unconfined"},
            }
        },
        {"containers": _container(ports=[{"containerPort": 80, "hostPort": 80}])},
        {
            "containers": _container(
                securityContext={"privileged": True, "capabilities": {"add": ["NET_ADMIN", "CHOWN"]}}
            )
        },
    ):
        _try(api, _pod(api, **spec))


def security_restricted(api):
    _guard(api, enforce="restricted", enforce_version="v1.30")
    _try(api, _pod(api))
    for change in (
        {},
        {"runAsUser": 0},
        {"runAsNonRoot": False},
        {"seccompProfile": None},
        {"capabilities": {"add": ["CHOWN"]}},
    ):
        _try(api, _pod(api, containers=_container(securityContext=merged(RESTRICTED, change))))
    share = {"name": "share", "nfs": {"server": "files.example.com", "path": "/x"}}
    _try(api, _pod(api, containers=_container(securityContext=RESTRICTED), volumes=[share]))


def security_warns(api):
    _guard(api, warn="restricted")
    for which in ("pod", "deployment", "cronjob", "daemonset-agent"):
        _try(api, sample(api, which))


def security_enforce_only_warns_about_workloads(api):
    _guard(api, enforce="baseline")
    submit(api, sample(api, "daemonset-agent"))


def security_label_added_later(api):
    for name in ("first", "second"):
        path = prepare(api, _pod(api, name, hostPID=True))
    api.patch("/api/v1/namespaces/{ns}", _labels(enforce="baseline"))
    _until_refused(api, _pod(api, hostPID=True))
    api.patch(path, {"metadata": {"labels": {"a": "b"}}})
    api.patch(path, {"spec": {"containers": _container(image="web:2")}}, "strategic")


def security_labels_are_checked(api):
    for modes in ({"enforce": "strict"}, {"warn": "baseline", "warn_version": "1.30"}, {"forbid": "baseline"}):
        _try(api, sample(api, "namespace", **_labels(**modes)))
