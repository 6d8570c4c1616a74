"""What 1.36 brings. `v1_36_gates_off` plays the same with its gates off."""

from ..scenarios import Choices
from ..suites._extensions import (
    INTEGER,
    PODS,
    account_token,
    bearer,
    gizmos,
    grant,
    mapping,
    obj,
    permit,
    pod,
    prepare,
    propose,
    who_am_i,
)

CLUSTER = Choices("1.36")
CORE, NETWORK = "/api/v1/namespaces/{ns}", "/apis/networking.k8s.io/v1"
DEVICES, JOBS = "/apis/resource.k8s.io/v1", "/apis/batch/v1/namespaces/{ns}/jobs"
CLAIMS = f"{DEVICES}/namespaces/{{ns}}/resourceclaims"
SHARE = "0b5e1a52-7b0e-4a53-9d0c-7d3e6f1f2a11"


def _named(name, **fields):
    return {"metadata": {"name": name}, **fields}


def _sized(name="main", cpu="1", **fields):
    return {"name": name, "image": "web:1", "resources": {"requests": {"cpu": cpu}}, **fields}


def _pod(name="one", **spec):
    return pod(name, automountServiceAccountToken=False, **spec)


def _try_slices(api, *specs):
    for spec in specs:
        common = {"driver": "a.io", "pool": {"name": "a", "generation": 1, "resourceSliceCount": 1}, "allNodes": True}
        api.post(f"{DEVICES}/resourceslices", _named(api.id, spec=common | spec), dryRun="All")


def _device(**fields):
    return {"devices": [{"name": "a", **fields}]}


def _claim(api):
    prepare(
        api, CLAIMS, _named("one", spec={"devices": {"requests": [{"name": "a", "exactly": {"deviceClassName": "a"}}]}})
    )
    return f"{CLAIMS}/one/status"


def _allocation(**fields):
    return {"devices": {"results": [{"request": "a", "driver": "a.io", "pool": "a", "device": "a", **fields}]}}


def sloppy_addresses(api):
    aliases = [{"ip": "::ffff:1.2.3.4", "hostnames": ["a"]}]
    api.post(PODS, _pod(dnsConfig={"nameservers": ["01.2.3.4"]}, hostAliases=aliases), dryRun="All")
    service = {"ports": [{"port": 80}], "externalIPs": ["1.2.3.04", "1.2.3.5"]}
    api.post(f"{CORE}/services", _named("a", spec=service), dryRun="All")
    api.post(f"{CORE}/endpoints", _named("a", subsets=[{"addresses": [{"ip": "1.02.3.4"}]}]))
    for block in ({"cidr": "10.0.0.1/8"}, {"cidr": "10.0.0.0/8", "except": ["10.1.0.0/016", "11.0.0.1/8"]}):
        spec = {"podSelector": {}, "ingress": [{"from": [{"ipBlock": block}]}]}
        api.post(f"{NETWORK}/namespaces/{{ns}}/networkpolicies", _named("a", spec=spec), dryRun="All")


def a_services_name_may_begin_with_a_digit(api):
    api.post(f"{CORE}/services", _named("1st", spec={"type": "ExternalName", "externalName": "a.io"}))
    backend = {"service": {"name": "1st", "port": {"number": 80}}}
    api.post(f"{NETWORK}/namespaces/{{ns}}/ingresses", _named("a", spec={"defaultBackend": backend}))


def a_service_cidrs_status_is_its_own(api):
    ready = {
        "type": "Ready",
        "status": "False",
        "reason": "A",
        "message": "",
        "lastTransitionTime": "2020-01-01T00:00:00Z",
    }
    api.post(
        f"{NETWORK}/servicecidrs",
        _named(api.id, spec={"cidrs": ["10.9.0.0/24"]}, status={"conditions": [ready]}),
        dryRun="All",
    )


def a_suspended_job_may_be_resized(api):
    template = {"spec": {"restartPolicy": "Never", "containers": [_sized()]}}
    prepare(api, JOBS, _named("one", spec={"suspend": True, "template": template}))
    suspended = {"type": "Suspended", "status": "True"}
    for status in ({}, {"startTime": "2020-01-01T00:00:00Z"}, {"conditions": [suspended]}, {"active": 1}):
        api.patch(f"{JOBS}/one/status", {"status": status})
        for spec in ({"containers": [_sized(cpu="2")]}, {"nodeSelector": {"a": "b"}}):
            api.note("code", _code_of(api, f"{JOBS}/one", {"spec": {"template": {"spec": spec}}}))


def _code_of(api, path, patch):
    with api.unrecorded():
        reply = api.patch(path, patch, dryRun="All")
    return reply.code, [cause["field"] for cause in reply.body.get("details", {}).get("causes", ())]


def a_rule_may_restart_all_containers(api):
    rule = {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [42]}}
    sidecar = _sized("side", restartPolicy="Always", restartPolicyRules=[rule])
    api.post(PODS, _pod("many", containers=[_sized(restartPolicy="Never", restartPolicyRules=[rule] * 21)]))
    api.post(PODS, _pod(restartPolicy="Never", initContainers=[sidecar]))
    for state in ({"terminated": {"exitCode": 0}}, {"waiting": {}}):
        api.patch(f"{PODS}/one/status", {"status": {"containerStatuses": [{"name": "main", "state": state}]}})


def pods_and_init_containers_are_resized(api):
    restarting = _sized("a", resizePolicy=[{"resourceName": "cpu", "restartPolicy": "RestartContainer"}])
    api.post(PODS, _pod(initContainers=[restarting]))
    prepare(api, PODS, _pod(initContainers=[_sized("a")]))
    prepare(api, PODS, _pod("whole", resources={"requests": {"cpu": "1", "memory": "1Gi"}}))
    for resources in ({"requests": {"cpu": "2"}}, {"requests": None}, {"limits": {"ephemeral-storage": "1"}}):
        spec = {"initContainers": [{"name": "a", "resources": resources}]}
        api.patch(f"{PODS}/one/resize", {"spec": spec}, "strategic", dryRun="All")
    for resources in ({"requests": {"cpu": "2"}}, {"requests": {"memory": None}}, None):
        api.patch(f"{PODS}/whole/resize", {"spec": {"resources": resources}}, dryRun="All")


def a_node_must_be_able_to_follow_a_resize(api):
    def resize(field, name, cpu):
        api.note("refusal", attempt(field, name, cpu))

    def attempt(field, name, cpu):
        with api.unrecorded():
            reply = api.patch(f"{PODS}/one/resize", {"spec": {field: [_sized(name, cpu)]}}, "strategic", dryRun="All")
        return reply.code, reply.body.get("details"), reply.body.get("message", "") if reply.code == 403 else ""

    prepare(api, PODS, _pod(nodeName=api.id, containers=[_sized()], initContainers=[_sized("a")]))
    resize("containers", "main", "2")
    status = {"capacity": {"cpu": "2"}, "nodeInfo": {"architecture": "arm64"}}
    prepare(api, "/api/v1/nodes", _named(api.id, status=status))
    api.until(lambda: attempt("containers", "main", "2")[0] == 200)
    resize("containers", "main", "3")
    resize("initContainers", "a", "2")
    api.table(f"/api/v1/nodes/{api.id}")
    for declared in (["b", "A", "A"], ["A", "B/c"]):
        api.patch(f"/api/v1/nodes/{api.id}/status", {"status": {"declaredFeatures": declared}})
    api.delete(f"/api/v1/nodes/{api.id}")


def a_pod_reports_on_its_devices(api):
    prepare(api, PODS, _pod(containers=[_sized() | {"resources": {"limits": {"a.io/b": "1"}}}]))
    healthy, odd = {"resourceID": "a", "health": "Healthy", "message": "fine"}, {"resourceID": "a", "message": ""}
    for entries in (
        [{"name": "a.io/b", "resources": [healthy]}],
        [{"name": "claim:a", "resources": [healthy, odd]}, {"name": "b"}],
    ):
        reports = [{"name": "main", "allocatedResourcesStatus": entries}]
        api.patch(f"{PODS}/one/status", {"status": {"containerStatuses": reports}}, dryRun="All")
    good = {"containerName": "main", "resourceName": "a.io/b", "requestName": "a"}
    for mappings in (
        [good],
        [],
        [good, good, good | {"containerName": "b"}, good | {"resourceName": "c", "requestName": ""}],
    ):
        claim = {"resourceClaimName": "a", "requestMappings": mappings}
        api.patch(f"{PODS}/one/status", {"status": {"extendedResourceClaimStatus": claim}}, dryRun="All")


def fields_of_alpha_features_are_dropped(api):
    api.post(PODS, _pod(schedulingGroup={"podGroupName": "a"}))
    api.post(
        "/apis/storage.k8s.io/v1/csidrivers", _named(api.id, spec={"preventPodSchedulingIfMissing": True}), dryRun="All"
    )
    _try_slices(api, _device(attributes={"a": {"int": 1, "ints": [1]}}, nodeAllocatableResourceMappings={"cpu": {}}))


def devices_have_taints_and_binding_conditions(api):
    _try_slices(
        api,
        _device(taints=[{"key": "a", "effect": "None"}], bindingConditions=["a"], bindingFailureConditions=["b"]),
        _device(taints=[{"key": "", "value": "-", "effect": "Some"}], bindingConditions=["a", "a", "-"]),
        _device(bindingConditions=["a"], bindingFailureConditions=list("abcde")),
        {"devices": [{"name": f"d{n}", "taints": [{"key": "a", "effect": "None"}] * (n == 0)} for n in range(65)]},
    )


def devices_are_partitioned(api):
    counters = {"memory": {"value": "1Gi"}}
    _try_slices(
        api,
        {"sharedCounters": [{"name": "a", "counters": counters}]},
        {"sharedCounters": [{"name": "", "counters": {"A": {"value": "1"}}}, {"name": ""}], **_device()},
        _device(consumesCounters=[{"counterSet": "a", "counters": counters}] * 2, nodeName="a"),
        {"allNodes": None, "perDeviceNodeSelection": True, **_device(nodeName="a")},
        {"perDeviceNodeSelection": True, **_device(nodeName="", allNodes=False)},
    )


def devices_are_shared(api):
    def shared(**policy):
        return _device(allowMultipleAllocations=True, capacity={"a": {"value": "10", "requestPolicy": policy}})

    _try_slices(
        api,
        _device(capacity={"a": {"value": "10", "requestPolicy": {}}}),
        shared(default="2", validRange={"min": "2", "max": "8", "step": "2"}),
        shared(default="1", validRange={"min": "12", "max": "11", "step": "5"}),
        shared(default="1", validValues=["11", "2", "2"]),
        shared(validValues=["1"]),
        shared(validValues=["1"], validRange={}),
    )
    for name, expression in (("a.io/b", "device.allowMultipleAllocations"), ("b", "true")):
        spec = {"extendedResourceName": name, "selectors": [{"cel": {"expression": expression}}]}
        api.post(f"{DEVICES}/deviceclasses", _named(api.id, spec=spec), dryRun="All")
    api.post(CLAIMS, _named("other", spec={"devices": {"constraints": [{}]}}))
    path = _claim(api)
    for share in (SHARE, SHARE.upper(), "a"):
        report = {"driver": "a.io", "pool": "a", "device": "a", "shareID": share}
        status = {"allocation": _allocation(shareID=share, consumedCapacity={"a": "1"}), "devices": [report]}
        api.patch(path, {"status": status}, dryRun="All")


def each_part_of_a_claims_status_takes_its_own_right(api):
    path, group = _claim(api), "resource.k8s.io"
    token = bearer(account_token(api))
    account = {"kind": "ServiceAccount", "name": "robot", "namespace": api.ns}
    status = {"allocation": _allocation(), "devices": [{"driver": "a.io", "pool": "a", "device": "a"}]}
    for verb, part in (("patch", "status"), ("patch", "binding"), ("arbitrary-node:patch", "driver")):
        grant(api, permit(verb, f"resourceclaims/{part}", group), to=account, cluster=True, name=part)
        api.patch(path, {"status": status}, headers=token, dryRun="All")


def impersonation_is_constrained(api):
    token = bearer(account_token(api))
    account, group = {"kind": "ServiceAccount", "name": "robot", "namespace": api.ns}, "authentication.k8s.io"
    modes = ("user-info", "serviceaccount", "arbitrary-node")
    acting = permit(" ".join(f"impersonate-on:{mode}:create" for mode in modes), "selfsubjectreviews", group)
    being = permit(" ".join(f"impersonate:{mode}" for mode in modes), "users groups nodes serviceaccounts", group)
    for name, permission in (("acting", acting), ("being", being)):
        who_am_i(api, token | {"Impersonate-User": "ann"})
        grant(api, permission, to=account, cluster=True, name=name)
    for user in ("system:node:a", "system:serviceaccount:a:b", "ann"):
        who_am_i(api, token | {"Impersonate-User": user})
    for header, value in (("Group", "a"), ("Group", "system:masters"), ("Uid", "1"), ("Extra-A", "b")):
        who_am_i(api, token | {"Impersonate-User": "ann", f"Impersonate-{header}": value})
    api.get(PODS, headers=token | {"Impersonate-User": "ann"})


def numbers_must_fit_their_formats(api):
    spec = obj(
        small=INTEGER | {"format": "int32"}, odd=INTEGER | {"maximum": 1.5}, real={"type": "number", "format": "float"}
    )
    custom = gizmos(api, spec)
    for values in ({"small": 2**31}, {"small": True}, {"small": 1.5}, {"odd": 2}, {"real": 1e39}, {"real": 1}):
        api.post(custom.path, _named("a", apiVersion=f"{custom.group}/v1", kind="Gizmo", spec=values), dryRun="All")
    propose(api, obj(a=INTEGER | {"format": "uuid"}, b={"type": "boolean", "format": "flag"}))


def an_apply_leaves_what_it_emptied(api):
    custom = gizmos(api, obj(tags=mapping(INTEGER), size=INTEGER))
    gizmo = _named("a", apiVersion=f"{custom.group}/v1", kind="Gizmo")
    for spec in ({"tags": {"a": 1}}, {"tags": {}}, {}):
        api.apply(f"{custom.path}/a", gizmo | {"spec": spec}, "one")


def a_definitions_status_has_a_generation(api):
    custom = gizmos(api)
    with api.unrecorded():
        path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gizmos.{custom.group}/status"
        reply = api.patch(path, {"status": {"observedGeneration": 1}})
    api.note("observed", reply.body["status"].get("observedGeneration"))
