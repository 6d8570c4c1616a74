"""What 1.35 brings to the API: its new fields, and the rules and words that it changed."""

from ..scenarios import Choices

CLUSTER = Choices("1.35")

CORE, APPS = "/api/v1/namespaces/{ns}", "/apis/apps/v1/namespaces/{ns}"
PODS, STORAGE, DEVICES = f"{CORE}/pods", "/apis/storage.k8s.io/v1", "/apis/resource.k8s.io/v1"
CLAIMS = f"{DEVICES}/namespaces/{{ns}}/resourceclaims"
SCRATCH = {"name": "scratch", "emptyDir": {}}


def _named(name, **fields):
    return {"metadata": {"name": name}, **fields}


def _container(name="app", **fields):
    return {"name": name, "image": "app:1", **fields}


def _pod(container=None, **spec):
    return _named("web", spec={"containers": [container or _container()], **spec})


def _try(api, path, *objects):
    for obj in objects:
        api.post(path, obj, dryRun="All")


def _rule(*codes, action="Restart", operator="In"):
    return {"action": action, "exitCodes": {"operator": operator, "values": list(codes)}}


def _report(name, **state):
    return {
        "name": name,
        "image": "app:1",
        "imageID": "",
        "ready": "running" in state,
        "restartCount": 0,
        "state": state,
    }


def _set_status(api, path, **status):
    api.patch(f"{path}/status", {"status": status})


def restart_rules_are_validated(api):
    for fields in (
        {"restartPolicy": "Never", "restartPolicyRules": [_rule(42), _rule(0, operator="NotIn")]},
        {"restartPolicy": "Sometimes"},
        {"restartPolicy": "Always", "restartPolicyRules": [_rule(1)]},
        {"restartPolicyRules": [_rule(1, action="RestartAllContainers")]},
        {"restartPolicy": "OnFailure", "restartPolicyRules": [{}, _rule(*range(256), operator="Is")]},
        {"restartPolicy": "Never", "restartPolicyRules": [_rule(1)] * 21},
    ):
        _try(api, PODS, _pod(_container(**fields)), _pod(initContainers=[_container("setup", **fields)]))
    api.post(PODS, _pod())
    debugger = _container("debug", restartPolicy="Never", restartPolicyRules=[_rule(1)])
    api.patch(f"{PODS}/web/ephemeralcontainers", {"spec": {"ephemeralContainers": [debugger]}})


def a_status_may_show_a_restart_that_a_rule_allows(api):
    api.post(PODS, _pod(_container(restartPolicy="Never", restartPolicyRules=[_rule(42)])))
    for code in (42, 1):
        _set_status(api, f"{PODS}/web", containerStatuses=[_report("app", terminated={"exitCode": code})])
        _set_status(api, f"{PODS}/web", containerStatuses=[_report("app", running={})])


def variables_come_from_files_in_an_empty_dir(api):
    good = {"volumeName": "scratch", "path": "app.env", "key": "MODE"}
    volumes = [SCRATCH, {"name": "host", "hostPath": {"path": "/srv"}}]
    wrong = ({"volumeName": "host"}, {"volumeName": "No"}, {"path": "../x", "key": "A=B"})
    for source in ({"fileKeyRef": good}, *({"fileKeyRef": good | change} for change in wrong), {"fileKeyRef": {}}, {}):
        _try(api, PODS, _pod(_container(env=[{"name": "MODE", "valueFrom": source}]), volumes=volumes))


def a_hostname_can_be_overridden(api):
    _try(api, PODS, *(_pod(hostnameOverride=name) for name in ("db.example.com", "", "A" * 65)))
    _try(api, PODS, _pod(hostnameOverride="db", hostNetwork=True, setHostnameAsFQDN=True))


def an_image_can_be_a_volume(api):
    container = _container(volumeMounts=[{"name": "data", "mountPath": "/data", "subPath": "models"}])
    for image in ({"reference": "data:1"}, {"reference": "data"}, {}, {"reference": "data:1", "pullPolicy": "Often"}):
        pod = _pod(container, volumes=[{"name": "data", "image": image}])
        _try(api, PODS, pod)
        _try(api, f"{CORE}/podtemplates", _named("web", template={"spec": pod["spec"]}))
    _try(api, PODS, _pod(volumes=[SCRATCH | {"image": {"reference": "data:1"}}]))


def the_fields_of_alpha_gates_are_dropped(api):
    api.post(PODS, _pod(workloadRef={"name": "train", "podGroup": "workers"}))
    _set_status(api, f"{PODS}/web", allocatedResources={"cpu": "1"}, resources={"limits": {"cpu": "1"}})
    _try(api, PODS, _pod(tolerations=[{"key": "tier", "operator": "Gt", "value": "1"}]))
    api.post("/api/v1/nodes", _named(api.id, status={"declaredFeatures": ["Fast"]}))
    _set_status(api, f"/api/v1/nodes/{api.id}", declaredFeatures=["Fast"])


def a_binding_brings_topology_and_ends_a_nomination(api):
    labels = {"topology.kubernetes.io/zone": "a", "topology.kubernetes.io/region": "north", "rack": "7"}
    api.post("/api/v1/nodes", {"metadata": {"name": api.id, "labels": labels}})
    api.until(lambda: "labels" in api.post(PODS, _pod(nodeName=api.id), dryRun="All")["metadata"])
    _try(api, PODS, _pod(nodeName=api.id), _pod(nodeName="nowhere"))
    api.post(PODS, _pod())
    _set_status(api, f"{PODS}/web", nominatedNodeName=api.id)
    binding = {"metadata": {"name": "web", "labels": {"by": "me"}}, "target": {"kind": "Node", "name": api.id}}
    api.post(f"{PODS}/web/binding", binding)
    api.get(f"{PODS}/web")
    _set_status(api, f"{PODS}/web", nominatedNodeName="other")


def a_resize_is_refused_for_more(api):
    api.post(PODS, _pod(_container(resources={"requests": {"cpu": "1"}})))
    limited = _container(resources={"requests": {"cpu": "1"}, "limits": {"ephemeral-storage": "1Gi"}})
    api.patch(f"{PODS}/web/resize", {"spec": {"containers": [limited]}})
    api.post(PODS, _pod(resources={"requests": {"cpu": "2"}}) | _named("whole"))
    api.patch(f"{PODS}/whole/resize", {"spec": {"containers": [_container(resources={"requests": {"cpu": "1"}})]}})


def columns(api):
    api.post(PODS, _pod(containers=[_container("a"), _container("b")]))
    ended = [_report("a", terminated={"exitCode": 0, "reason": "Completed"}), _report("b", terminated={"exitCode": 3})]
    _set_status(api, f"{PODS}/web", containerStatuses=ended)
    api.table(PODS)
    api.post(f"{CORE}/serviceaccounts", _named("robot"))
    api.table(f"{CORE}/serviceaccounts")


def a_stream_takes_the_right_to_create(api):
    rbac, reader = "/apis/rbac.authorization.k8s.io/v1/namespaces/{ns}", {"Impersonate-User": "reader"}
    rule = {"apiGroups": [""], "resources": ["pods", "pods/exec", "pods/attach", "pods/portforward"], "verbs": ["get"]}
    api.post(PODS, _pod())
    api.post(f"{rbac}/roles", _named("read", rules=[rule]))
    subjects = [{"kind": "User", "name": "reader"}]
    api.post(f"{rbac}/rolebindings", _named("read", roleRef={"kind": "Role", "name": "read"}, subjects=subjects))
    api.until(lambda: api.get(f"{PODS}/web", headers=reader).code == 200)
    for stream in ("exec", "attach", "portforward"):
        api.get(f"{PODS}/web/{stream}", headers=reader)


def pod_security_spares_user_namespaces(api):
    pod = _pod(_container(securityContext={"procMount": "Unmasked", "runAsUser": 0}), hostUsers=False)
    for level, version in (("baseline", "latest"), ("baseline", "v1.34"), ("restricted", "latest")):
        name, key = f"{api.id}-{level}-{version[0]}", "pod-security.kubernetes.io/enforce"
        api.post("/api/v1/namespaces", {"metadata": {"name": name, "labels": {key: level, f"{key}-version": version}}})
        _try(api, f"/api/v1/namespaces/{name}/pods", pod)


def terminating_replicas_are_reported(api):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": _pod()["spec"]}
    for plural in ("replicasets", "deployments"):
        api.post(
            f"{APPS}/{plural}", _named("web", spec={"selector": {"matchLabels": {"app": "web"}}, "template": template})
        )
        for count in (2, -1):
            _set_status(api, f"{APPS}/{plural}/web", terminatingReplicas=count)


def an_autoscaler_has_tolerances(api):
    path = "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers"
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    for tolerance in ("-1", "0.05"):
        api.post(path, _named("web", spec=spec | {"behavior": {"scaleUp": {"tolerance": tolerance}}}))
    api.get(f"{path}/web".replace("/v2/", "/v1/"))


def csi_drivers_have_new_settings(api):
    tokens, path = {"tokenRequests": [{"audience": "vault"}]}, f"{STORAGE}/csidrivers"
    in_secrets, period = {"serviceAccountTokenInSecrets": True}, "nodeAllocatableUpdatePeriodSeconds"
    _try(
        api, path, *(_named(api.id, spec=spec) for spec in (tokens | in_secrets, in_secrets, {period: 9}, {period: 10}))
    )
    api.post(path, _named(api.id, spec=tokens))
    for spec in ({"podInfoOnMount": True}, {"tokenRequests": [{"audience": "other"}]}):
        api.patch(f"{path}/{api.id}", {"spec": spec})


def a_nodes_volume_count_may_change(api):
    driver = {"name": "disk.example.com", "nodeID": "one", "allocatable": {"count": 1}}
    api.post(f"{STORAGE}/csinodes", _named(api.id, spec={"drivers": [driver]}))
    for change in ({"allocatable": {"count": 2}}, {"nodeID": "two"}):
        api.patch(f"{STORAGE}/csinodes/{api.id}", {"spec": {"drivers": [driver | change]}})
    spec = {"attacher": "disk.example.com", "nodeName": "one", "source": {"persistentVolumeName": "data"}}
    api.post(f"{STORAGE}/volumeattachments", _named(api.id, spec=spec))
    for code in (8, -1):
        _set_status(api, f"{STORAGE}/volumeattachments/{api.id}", attachError={"errorCode": code})


def new_warnings(api):
    hard = {"cpu": "2", "limits.cpu": "1", "requests.memory": "2Gi", "limits.memory": "1Gi"}
    api.post(f"{CORE}/resourcequotas", _named("room", spec={"hard": hard}))
    api.post(f"{CORE}/services", _named("web", spec={"ports": [{"port": 80}], "trafficDistribution": "PreferClose"}))
    spec = {"driver": "GPU.example.com", "pool": {"name": "all", "resourceSliceCount": 1}, "allNodes": True}
    api.post(f"{DEVICES}/resourceslices", _named(api.id, spec=spec))


def labels_are_refused_in_other_words(api):
    labels = ({"a/b/c": "x"}, {"k" * 64: "x"}, {"key": "v" * 64})
    _try(api, f"{CORE}/configmaps", *({"metadata": {"name": "bad", "labels": found}} for found in labels))


def unreadable_delete_options_are_a_bad_request(api):
    api.post(f"{CORE}/configmaps", _named("kept"))
    api.delete(f"{CORE}/configmaps/kept", {"gracePeriodSeconds": "soon"})


def an_eviction_says_why_its_budget_has_no_room(api):
    budgets, pod = "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets", _pod()
    api.post(PODS, pod)
    _set_status(api, f"{PODS}/web", phase="Running", conditions=[{"type": "Ready", "status": "True"}])
    api.post(budgets, _named("web", spec={"selector": {}, "minAvailable": 1}))
    for reason, message, healthy in (
        ("SyncFailed", "no scale", 1),
        ("Held", "wait", 1),
        ("Held", "wait", 2),
        ("Held", "", 2),
    ):
        condition = {"type": "DisruptionAllowed", "status": "False", "lastTransitionTime": "2025-01-01T00:00:00Z"}
        counts = {"observedGeneration": 1, "desiredHealthy": 1, "currentHealthy": healthy}
        _set_status(api, f"{budgets}/web", conditions=[condition | {"reason": reason, "message": message}], **counts)
        api.post(f"{PODS}/web/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", **_named("web")})


def device_requests_follow_the_declared_rules(api):
    request = {"name": "gpu", "exactly": {"deviceClassName": "gpu"}}
    for devices in (
        {"requests": [request, request]},
        {"requests": [{"name": "BAD"}] * 33},
        {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "BAD"}, "firstAvailable": [{"name": "BAD"}]}]},
        {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu", "tolerations": [{"effect": "Odd"}]}}]},
        {"constraints": [{"matchAttribute": name} for name in ("", "model", "/model", "example.com/")]},
        {"constraints": [{"distinctAttribute": "example.com/model"}]},
        {"config": [{"opaque": {"driver": "", "parameters": {}}}]},
    ):
        _try(api, CLAIMS, _named("gpu", spec={"devices": devices}))
    api.post(CLAIMS, _named("gpu", spec={"devices": {"requests": [request]}}))
    api.patch(f"{CLAIMS}/gpu", {"spec": {"devices": {"requests": [request, request]}}})
    allocation = {"allocationTimestamp": "2025-01-01T00:00:00Z"}
    api.patch(f"{CLAIMS}/gpu/status", {"metadata": {"labels": {"a": "b"}}, "status": {"allocation": allocation}})
