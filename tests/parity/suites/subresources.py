"""Subresources, and what single kinds do beyond storing an object.

Fixed cluster IPs (127.96.0.140-149) and node ports (30040-30049) lie in the low bands that are never
handed out unasked. Each belongs to one scenario.
"""

import base64
import json
from functools import partial

from ._samples import SAMPLES, collection, expect, location, merged, prepare, sample, submit

PODS = "/api/v1/namespaces/{ns}/pods"
RUNNING = SAMPLES["pod"].status
CERTIFICATE = (
    "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSGFNSUdOQWhSeWg5aUNXaCtZc3AvMjhCZmtYbHl4UXo3YnFUQUZCZ01yWlhBd0R6RU5NQXNH"
    "QTFVRUF3d0UKYW1GdVpUQWdGdzB5TmpFeU1qVXhOek00TVRGYUdBOHlNVEkyTVRJd01URTNNemd4TVZvd0R6RU5NQXNHQTFVRQpBd3dFYW1GdVpU"
    "QXFNQVVHQXl0bGNBTWhBRy9ma084dHAwRm9rUTVLaEpVampXbmNBQ2gzdzhHcFBOallZUDdjCldYMEFNQVVHQXl0bGNBTkJBTi9SalY0ZWRmdHpu"
    "NmVLdW9adlJ0Q1FRT2ZwZVRBenBWbUJJT2Fnd0RGd3BkY1AKSE9EczZSV3BxdkZZc252SXo3dGZmN1B5K0srR29xQTZGTDVYUkFBPQotLS0tLUVO"
    "RCBDRVJUSUZJQ0FURS0tLS0tCg=="
)


def _pod(api, name=None, **spec):
    return sample(api, "pod", name, metadata={"labels": {"app": "web"}}, spec=spec)


def _container(**fields):
    return [{"name": "main", "image": "web:1", **fields}]


def _service(api, name=None, **spec):
    return sample(api, "service", name, spec=spec)


# scale


def _scale(which, api):
    path = prepare(api, sample(api, which), SAMPLES[which].status)
    scale = api.get(f"{path}/scale").body
    api.table(f"{path}/scale")
    api.put(f"{path}/scale", merged(scale, {"spec": {"replicas": 5}, "status": {"replicas": 9}}), fieldManager="scaler")
    api.put(f"{path}/scale", merged(scale, {"spec": {"replicas": 6}}))
    api.patch(f"{path}/scale", {"spec": {"replicas": -1}})
    api.patch(f"{path}/scale", {"spec": {"replicas": 0}}, fieldManager="scaler")
    api.get(path)
    api.get(f"{path}-missing/scale")


def scale_and_apply_share_replicas(api):
    body = sample(api, "deployment", spec={"replicas": 2})
    scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "subject"}, "spec": {"replicas": 4}}
    api.apply(location(body), body, "alice")
    api.apply(f"{location(body)}/scale", scale, "autoscaler")
    api.apply(f"{location(body)}/scale", scale, "autoscaler", force=True)
    api.apply(location(body), body, "alice")
    api.apply(location(body), sample(api, "deployment"), "alice")


def scale_is_absent_from_other_kinds(api):
    for which in ("daemonset", "job"):
        api.get(f"{prepare(api, sample(api, which))}/scale")


# Pods


def _binding(name="subject", **target):
    return {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": name}, "target": {"name": "node-1", **target}}


def binding(api):
    path = prepare(api, _pod(api))
    api.post(f"{path}/binding", _binding(), dryRun="All")
    api.post(f"{path}/binding", merged(_binding(kind="Node"), {"metadata": {"annotations": {"by": "hand"}}}))
    api.get(path)
    api.post(f"{path}/binding", _binding())
    path = prepare(api, _pod(api, "second"))
    api.post("/api/v1/namespaces/{ns}/bindings", _binding("second"))
    api.table(path)


def binding_refused(api):
    path = prepare(api, _pod(api, schedulingGates=[{"name": "example.com/wait"}]))
    api.post(f"{path}/binding", _binding())
    api.post(f"{path}/binding", _binding(kind="Pod"))
    api.post(f"{path}/binding", _binding() | {"target": {}})
    api.post(f"{path}/binding", _binding("other"))
    api.post(f"{PODS}/missing/binding", _binding("missing"))
    api.patch(path, {"spec": {"nodeName": "node-1"}})
    api.patch(path, {"spec": {"schedulingGates": None, "nodeSelector": {"pool": "a"}}})
    api.post(f"{path}/binding", _binding())


def _evict(api, name="subject", options=None, **query):
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}, "deleteOptions": options}
    return api.post(f"{PODS}/{name}/eviction", body, **query)


def _budget(api, allowed, name=None, healthy=2, **spec):
    body = sample(
        api, "poddisruptionbudget", name, spec={"minAvailable": 2, "selector": {"matchLabels": {"app": "web"}}, **spec}
    )
    status = {
        "observedGeneration": 1,
        "disruptionsAllowed": allowed,
        "currentHealthy": healthy,
        "desiredHealthy": 2,
        "expectedPods": 3,
    }
    return prepare(api, body, None if allowed is None else status)


def eviction_without_budget(api):
    path = prepare(api, _pod(api, nodeName="node-1"), RUNNING)
    _evict(api, dryRun="All")
    _evict(api, options={"preconditions": {"uid": "not-this-one"}})
    _evict(api, options={"gracePeriodSeconds": 10})
    api.get(path)
    path = prepare(api, _pod(api, "unbound"))
    _evict(api, "unbound")
    api.get(path)
    _evict(api, "missing")


def eviction_uses_up_the_budget(api):
    budget = _budget(api, 1, healthy=3)
    for name in ("first", "second"):
        prepare(api, _pod(api, name, nodeName="node-1"), RUNNING)
        _evict(api, name)
        api.get(budget)
    api.table(PODS)


def eviction_of_unhealthy_pods(api):
    budget = _budget(api, 0, healthy=1)
    prepare(api, _pod(api, "pending"))
    _evict(api, "pending")
    prepare(api, _pod(api, "unready"), {"phase": "Running"})
    _evict(api, "unready")
    api.patch(budget, {"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}})
    _evict(api, "unready")


def eviction_with_unready_or_several_budgets(api):
    prepare(api, _pod(api), RUNNING)
    _budget(api, None)
    _evict(api)
    _budget(api, 1, "second")
    _evict(api)


def ephemeral_containers(api):
    path = prepare(api, _pod(api))
    debug = {"name": "debug", "image": "debug:1", "targetContainerName": "main", "stdin": True}
    api.patch(path, {"spec": {"ephemeralContainers": [debug]}})
    api.patch(
        f"{path}/ephemeralcontainers",
        {"spec": {"ephemeralContainers": [debug], "activeDeadlineSeconds": 5}},
        "strategic",
    )
    for wrong in (
        {"image": "debug:2"},
        {"name": "main"},
        {"name": "b", "targetContainerName": "x"},
        {"name": "c", "ports": [{"containerPort": 80}]},
    ):
        api.patch(f"{path}/ephemeralcontainers", {"spec": {"ephemeralContainers": [debug | wrong]}}, "strategic")
    api.patch(f"{path}/ephemeralcontainers", {"spec": {"ephemeralContainers": None}})
    api.get(f"{path}/ephemeralcontainers")


def resize(api):
    def resources(**given):
        return {"spec": {"containers": [{"name": "main", "resources": given}]}}

    path = prepare(
        api,
        _pod(
            api, containers=_container(resources={"requests": {"cpu": "100m"}, "limits": {"cpu": "1", "memory": "1Gi"}})
        ),
    )
    api.patch(path, resources(requests={"cpu": "200m"}), "strategic")
    api.patch(f"{path}/resize", resources(requests={"cpu": "200m"}), "strategic")
    api.patch(f"{path}/resize", resources(requests={"cpu": "1"}), "strategic")
    api.patch(f"{path}/resize", resources(requests={"cpu": "2"}), "strategic")
    api.patch(f"{path}/resize", resources(limits={"cpu": None}), "strategic")
    api.patch(f"{path}/resize", resources(limits={"ephemeral-storage": "1Gi"}), "strategic")
    api.patch(f"{path}/resize", {"spec": {"containers": _container(image="web:2")}}, "strategic")


def pod_updates_that_are_allowed(api):
    path = prepare(api, _pod(api, activeDeadlineSeconds=100))
    api.patch(path, {"spec": {"containers": _container(image="web:2")}}, "strategic")
    api.patch(path, [{"op": "add", "path": "/spec/tolerations/-", "value": {"key": "k", "operator": "Exists"}}], "json")
    api.patch(path, [{"op": "remove", "path": "/spec/tolerations/0"}], "json")
    api.patch(path, {"spec": {"activeDeadlineSeconds": 50}})
    api.patch(path, {"spec": {"activeDeadlineSeconds": 60}})
    api.patch(f"{path}/status", {"status": {"qosClass": "Guaranteed"}})


def graceful_deletion(api):
    path = prepare(api, _pod(api, nodeName="node-1"), RUNNING)
    api.delete(path)
    api.table(path)
    api.delete(path, gracePeriodSeconds=60)
    api.delete(path, {"gracePeriodSeconds": 20})
    api.patch(path, {"metadata": {"finalizers": ["example.com/late"]}})
    api.delete(path, gracePeriodSeconds=0)
    api.get(path)


def graceful_deletion_is_skipped(api):
    for path in (
        prepare(api, _pod(api, "unbound")),
        prepare(api, _pod(api, "finished", nodeName="node-1", restartPolicy="Never"), {"phase": "Succeeded"}),
        prepare(api, _pod(api, "hasty", nodeName="node-1", terminationGracePeriodSeconds=0)),
    ):
        api.delete(path)
        api.get(path)


def graceful_deletion_with_finalizer(api):
    path = prepare(api, merged(_pod(api, nodeName="node-1"), {"metadata": {"finalizers": ["example.com/hold"]}}))
    api.delete(path)
    api.patch(path, {"metadata": {"finalizers": None}})
    api.get(path)
    api.delete(path, gracePeriodSeconds=0)
    api.get(path)


# Namespaces, tokens and certificates


def namespace_finalize(api):
    path = prepare(api, sample(api, "namespace", spec={"finalizers": ["example.com/cleanup"]}))
    api.patch(f"{path}/status", {"status": {"phase": "Terminating"}})
    api.delete(path)
    api.delete(path)
    for finalizers in (["unqualified"], ["example.com/cleanup"], []):
        api.put(f"{path}/finalize", merged(api.get(path).body, {"spec": {"finalizers": finalizers}}))
    api.get(path)


def _token(api, account="subject", **spec):
    reply = api.post(f"/api/v1/namespaces/{{ns}}/serviceaccounts/{account}/token", {"spec": spec})
    if reply.code == 201:
        claims = json.loads(base64.urlsafe_b64decode(reply["status"]["token"].split(".")[1] + "=="))
        api.note("claims", claims | {key: claims[key] - claims["iat"] for key in ("iat", "nbf", "exp")})


def token(api):
    submit(api, sample(api, "serviceaccount"))
    _token(api)
    _token(api, audiences=["vault", "shop"], expirationSeconds=600)
    _token(api, expirationSeconds=599)
    _token(api, "missing")


def token_bound_to_an_object(api):
    for body in (
        sample(api, "serviceaccount"),
        sample(api, "secret"),
        _pod(api, serviceAccountName="subject"),
        _pod(api, "foreign"),
    ):
        prepare(api, body)
    for kind, name in [
        ("Pod", "subject"),
        ("Secret", "subject"),
        ("Pod", "foreign"),
        ("Pod", "missing"),
        ("ConfigMap", "subject"),
    ]:
        _token(api, boundObjectRef={"apiVersion": "v1", "kind": kind, "name": name})
    _token(api, boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": "subject", "uid": "not-this-one"})


def _verdict(*types, status="True"):
    return {"status": {"conditions": [{"type": each, "status": status, "reason": "ByHand"} for each in types]}}


def certificate_approval(api):
    path = prepare(api, sample(api, "certificatesigningrequest"))
    api.table(path)
    api.patch(f"{path}/status", _verdict("Approved"))
    api.put(f"{path}/approval", merged(api.get(path).body, _verdict("Approved")))
    api.patch(f"{path}/status", {"status": {"certificate": "bm90IFBFTQ=="}})
    api.patch(f"{path}/status", {"status": {"certificate": CERTIFICATE}})
    api.patch(f"{path}/status", {"status": {"certificate": None}})
    api.table(path)


def certificate_denial(api):
    path = prepare(api, sample(api, "certificatesigningrequest"))
    for verdict in (
        _verdict("Approved", "Denied"),
        _verdict("Denied", status="False"),
        _verdict("Denied"),
        _verdict("Approved"),
    ):
        api.patch(f"{path}/approval", verdict)
    api.table(path)


# Secrets and ConfigMaps


def secret_string_data(api):
    body = sample(api, "secret", data={"kept": "YQ==", "beaten": "YQ=="}, stringData={"beaten": "b", "new": "é"})
    submit(api, body)
    api.patch(location(body), {"stringData": {"kept": "c"}})
    api.patch(location(body), {"type": "example.com/other"})
    for data in ({"a": "1", "b": "2"}, {"a": "3"}):
        body = sample(api, "secret", "applied", stringData=data)
        api.apply(location(body), body, "alice")


def secret_types(api):
    valid = {
        "kubernetes.io/basic-auth": {"username": "jane"},
        "kubernetes.io/ssh-auth": {"ssh-privatekey": "key"},
        "kubernetes.io/tls": {"tls.crt": "", "tls.key": ""},
        "kubernetes.io/dockercfg": {".dockercfg": "{}"},
        "kubernetes.io/dockerconfigjson": {".dockerconfigjson": "{}"},
        "kubernetes.io/service-account-token": {},
        "example.com/own": {"a": "b"},
    }
    for kind, data in valid.items():
        submit(api, sample(api, "secret", type=kind), dryRun="All")
        annotations = {"kubernetes.io/service-account.name": "shop"}
        submit(
            api, sample(api, "secret", type=kind, stringData=data, metadata={"annotations": annotations}), dryRun="All"
        )
    submit(
        api, sample(api, "secret", type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": "not JSON"})
    )


def _immutable(which, api):
    path = prepare(api, sample(api, which, data={"a": "YQ=="}))
    api.patch(path, {"immutable": True, "data": {"a": "Yg=="}})
    for patch in (
        {"data": {"a": "Yw=="}},
        {"data": None},
        {"immutable": False},
        {"immutable": None},
        {"metadata": {"labels": {"a": "b"}}},
    ):
        api.patch(path, patch)
    api.delete(path)


def data_is_limited_to_one_mebibyte(api):
    submit(api, sample(api, "configmap", data={"a": "x" * 2**19, "b": "x" * 2**19, "c": "x"}))
    submit(api, sample(api, "secret", stringData={"a": "x" * (2**20 + 1)}))


# Services


def service_addresses_are_distinct_and_kept(api):
    specs = [submit(api, _service(api, name, type="NodePort"))["spec"] for name in ("a", "b")]
    api.note("distinct", [specs[0]["clusterIP"] != specs[1]["clusterIP"], specs[0]["ports"] != specs[1]["ports"]])
    body = _service(api, "a", type="NodePort", selector={"app": "web"})
    after = api.put(location(body), body)["spec"]
    api.note("kept", [after[key] == specs[0][key] for key in ("clusterIP", "clusterIPs", "ports")])
    with api.unrecorded():
        address = expect(api.get(f"/apis/networking.k8s.io/v1/ipaddresses/{after['clusterIP']}"))
    api.note("IPAddress", [address["metadata"]["labels"], address["spec"]])


def service_chosen_cluster_ip(api):
    first = _service(api, "first", clusterIP="127.96.0.140")
    api.note("as asked", submit(api, first)["spec"]["clusterIPs"] == ["127.96.0.140"])
    for address in ("127.96.0.140", "192.0.2.1", "not-an-address"):
        submit(api, _service(api, clusterIP=address))
    for address in ("127.96.0.141", "None"):
        api.patch(location(first), {"spec": {"clusterIP": address}})
    api.delete(location(first))
    submit(api, _service(api, clusterIP="127.96.0.140"))


def service_chosen_node_port(api):
    def ports(*numbers):
        return [{"name": f"p{index}", "port": 80 + index, "nodePort": number} for index, number in enumerate(numbers)]

    first = _service(api, "first", type="NodePort", ports=ports(30040))
    api.note("as asked", submit(api, first)["spec"]["ports"][0]["nodePort"] == 30040)
    for numbers in ([30040], [29999], [30041, 30041]):
        submit(api, _service(api, type="NodePort", ports=ports(*numbers)))
    api.patch(location(first), {"spec": {"ports": ports(30042)}})
    submit(api, _service(api, type="NodePort", ports=ports(30040)))
    both = [{"name": protocol.lower(), "port": 53, "protocol": protocol} for protocol in ("TCP", "UDP")]
    given = submit(api, _service(api, "dns", type="NodePort", ports=both))["spec"]["ports"]
    api.note("one node port for both protocols", given[0]["nodePort"] == given[1]["nodePort"])


def service_type_changes(api):
    path = prepare(api, _service(api))
    for spec in (
        {"type": "NodePort"},
        {"type": "LoadBalancer", "externalTrafficPolicy": "Local"},
        {"type": "ClusterIP"},
        {"type": "ExternalName", "externalName": "db.example.com"},
        {"type": "LoadBalancer", "externalName": None, "allocateLoadBalancerNodePorts": False},
    ):
        api.patch(path, {"spec": spec})
        api.table(path)


def service_load_balancer_status(api):
    path = prepare(api, sample(api, "service-loadbalancer"))
    api.table(path)
    status = {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.30"}]}}}
    api.patch(f"{path}/status", status)
    api.patch(path, {"spec": {"type": "NodePort", "loadBalancerSourceRanges": None}})
    api.patch(f"{path}/status", status)


def service_ip_families(api):
    submit(api, _service(api, "prefer", ipFamilyPolicy="PreferDualStack"))
    submit(api, _service(api, "require", ipFamilyPolicy="RequireDualStack"))
    submit(api, _service(api, "six", ipFamilies=["IPv6"]))
    submit(api, _service(api, "headless", clusterIP="None", ports=None))
    submit(api, _service(api, "headless-node-port", clusterIP="None", type="NodePort"))


# Events


def _one_event(which, other, api):
    body = sample(api, which)
    submit(api, body)
    twin = location(sample(api, other))
    api.get(twin)
    api.table(twin)
    submit(api, sample(api, other))
    api.patch(twin, {"reason": "Changed"})
    api.patch(twin, {"series": {"count": 5, "lastObservedTime": "2015-06-01T11:00:00.000000Z"}}, fieldManager="counter")
    api.get(location(body))
    api.delete(twin)
    api.get(location(body))


def event_about_another_namespace(api):
    for target in ({"namespace": "elsewhere"}, {"namespace": None, "kind": "Node", "name": "node-1"}):
        submit(api, sample(api, "event", involvedObject=target), dryRun="All")
        submit(api, sample(api, "event-v1", regarding=target), dryRun="All")


# Field selectors: (manifests, selectors). Each kind is also asked for a field that it does not offer.

SELECTORS = {
    "pods": (
        ["pod", "pod-containers", "pod-scheduling"],
        "spec.nodeName= spec.nodeName=node-1 spec.restartPolicy=OnFailure spec.schedulerName!=default-scheduler "
        "spec.serviceAccountName=shop spec.hostNetwork=false status.phase=Running status.podIP=192.0.2.10 "
        "status.nominatedNodeName= status.phase!=Pending,spec.serviceAccountName=",
    ),
    "events": (
        ["event", "event-counted"],
        "involvedObject.kind=Pod involvedObject.name=web-0 involvedObject.apiVersion=v1 involvedObject.uid= "
        "involvedObject.fieldPath=spec.containers{main} reason=BackOff source=kubelet type!=Warning reportingComponent= regarding.kind=Pod",
    ),
    "events-v1": (
        ["event-v1", "event-v1-series"],
        "regarding.kind=Pod regarding.name=web-0 reason=Started type=Warning reportingController=example.com/shop involvedObject.kind=Pod",
    ),
    "secrets": (["secret", "secret-registry"], "type=Opaque type!=Opaque"),
    "services": (["service", "service-headless", "service-externalname"], "spec.type=ExternalName spec.clusterIP=None"),
    "jobs": (["job", "job-suspended"], "status.successful=1 status.successful=0 status.succeeded=1"),
    "replicasets": (["replicaset"], "status.replicas=3 metadata.name=replicaset"),
    "replicationcontrollers": (["replicationcontroller"], "status.replicas=3 status.replicas=0"),
    "statefulsets": (["statefulset"], "status.replicas=3 metadata.name==statefulset"),
    "configmaps": (["configmap", "configmap-data"], "metadata.name!=configmap metadata.namespace=elsewhere"),
    "namespaces": (["namespace"], "status.phase=Active status.phase=Terminating metadata.namespace="),
    "nodes": (["node", "node-tainted"], "spec.unschedulable=true spec.unschedulable=false"),
    "certificatesigningrequests": (
        ["certificatesigningrequest", "certificatesigningrequest-client"],
        "spec.signerName=example.com/signer",
    ),
    "resourceslices": (["resourceslice"], "spec.driver=gpu.example.com spec.nodeName= spec.pool.name=other"),
}


def _field_selectors(manifests, selectors, api):
    for which in manifests:
        body = sample(api, which, metadata={"labels": {"scenario": api.id}})
        body["metadata"]["name"] = which if "{ns}" in collection(body) else f"{api.id}-{which}"
        prepare(api, body, SAMPLES[which].status)
    for selector in [*selectors.split(), "spec.other=1"]:
        with api.unrecorded():
            reply = api.get(collection(body), fieldSelector=selector, labelSelector=f"scenario={api.id}")
        api.note(selector, [item["metadata"]["name"] for item in reply["items"]] if reply.code == 200 else reply.body)


# Warnings


def warnings_for_pods(api):
    twice = [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]
    for spec in (
        {"containers": _container(env=twice)},
        {"containers": _container(ports=[{"containerPort": 80}, {"containerPort": 80}])},
        {"containers": _container(resources={"limits": {"memory": "100m"}})},
        {"nodeSelector": {"beta.kubernetes.io/os": "linux"}},
        {"imagePullSecrets": [{"name": "a"}, {"name": "a"}, {}]},
        {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}]},
    ):
        submit(api, _pod(api, **spec), dryRun="All")


def warnings_for_workloads(api):
    old = {"template": {"spec": {"nodeSelector": {"beta.kubernetes.io/arch": "amd64"}}}}
    path = prepare(api, sample(api, "deployment"))
    api.patch(path, {"spec": old})
    api.patch(path, {"metadata": {"labels": {"a": "b"}}})
    submit(api, sample(api, "cronjob", spec={"jobTemplate": {"spec": old}}))
    for which in ("pod", "deployment", "job"):
        submit(api, sample(api, which, "with.dots"), dryRun="All")


def warnings_for_other_kinds(api):
    for body in (
        sample(api, "ingress", metadata={"annotations": {"kubernetes.io/ingress.class": "edge"}}),
        sample(api, "service-externalname", spec={"externalIPs": ["192.0.2.20"]}),
        sample(api, "service-headless", spec={"sessionAffinity": "ClientIP"}),
        sample(api, "service", spec={"externalIPs": ["192.0.2.020"]}),
        sample(api, "persistentvolume", spec={"persistentVolumeReclaimPolicy": "Recycle"}),
        sample(api, "persistentvolumeclaim", spec={"resources": {"requests": {"storage": "100m"}}}),
    ):
        submit(api, body, dryRun="All")


def generated(rng):
    for which in ("deployment", "replicaset", "statefulset", "replicationcontroller"):
        yield f"scale_{which}", partial(_scale, which)
    for which in ("configmap", "secret"):
        yield f"immutable_{which}", partial(_immutable, which)
    yield "event_from_core_in_events_group", partial(_one_event, "event-counted", "event-v1")
    yield "event_from_events_group_in_core", partial(_one_event, "event-v1-series", "event")
    for name, (manifests, selectors) in SELECTORS.items():
        yield f"field_selectors_{name}", partial(_field_selectors, manifests, selectors)
