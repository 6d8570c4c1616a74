"""The default flow schemas and priority levels. They are stored and checked, but no request is ever queued."""

from collections.abc import Iterator
from functools import cache

from ..gocompat.text import quote
from ..meta.objects import Object
from ..versions.features import Features
from .placeholder import NOW

API_VERSION = "flowcontrol.apiserver.k8s.io/v1"
STATUS_MANAGER = "api-priority-and-fairness-config-consumer-v1"

SPEC_MANAGER = "api-priority-and-fairness-config-producer-v1"
AUTOUPDATE = "apf.kubernetes.io/autoupdate-spec"
_ALL = ["*"]


def _limited(shares: int, lendable: int, queues: int = 0, hand: int = 6) -> Object:
    queuing = {"queues": queues, "handSize": hand, "queueLengthLimit": 50}
    response = {"type": "Queue", "queuing": queuing} if queues else {"type": "Reject"}
    limited = {"nominalConcurrencyShares": shares, "limitResponse": response, "lendablePercent": lendable}
    return {"type": "Limited", "limited": limited}


def _schema(level: str, precedence: int, distinguisher: str, subjects: list[Object], rules: Object) -> Object:
    spec = {"priorityLevelConfiguration": {"name": level}, "matchingPrecedence": precedence}
    method = {"distinguisherMethod": {"type": distinguisher}} if distinguisher else {}
    return {**spec, **method, "rules": [{"subjects": subjects, **rules}]}


def _system(kind: str, *names: str) -> list[Object]:
    return [{"kind": kind, kind.lower(): {"name": f"system:{name}"}} for name in names]


def _accounts(*names: str) -> list[Object]:
    return [{"kind": "ServiceAccount", "serviceAccount": {"namespace": "kube-system", "name": name}} for name in names]


def _resources(verbs: list[str], group: str, *resources: str) -> Object:
    return {"verbs": verbs, "apiGroups": [group], "resources": list(resources), "namespaces": _ALL}


_ANYONE = _system("Group", "unauthenticated", "authenticated")
_NODES = _system("Group", "nodes")
_MANAGER, _SCHEDULER = _system("User", "kube-controller-manager"), _system("User", "kube-scheduler")
_SYSTEM_ACCOUNTS = _accounts("*")
_ANYTHING = {
    "resourceRules": [_resources(_ALL, "*", "*") | {"clusterScope": True}],
    "nonResourceRules": [{"verbs": _ALL, "nonResourceURLs": _ALL}],
}
_PROBES = {"nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": ["/healthz", "/readyz", "/livez"]}]}
_ELECTIONS = {"resourceRules": [_resources(["get", "create", "update"], "coordination.k8s.io", "leases")]}
_HEARTBEATS = {
    "resourceRules": [
        _resources(_ALL, "", "nodes", "nodes/status") | {"clusterScope": True},
        _resources(_ALL, "coordination.k8s.io", "leases"),
    ]
}

FIXED_LEVELS = {
    "catch-all": _limited(5, 0),
    "exempt": {"type": "Exempt", "exempt": {"nominalConcurrencyShares": 0, "lendablePercent": 0}},
}
FIXED_SCHEMAS = {
    "catch-all": _schema("catch-all", 10000, "ByUser", _ANYONE, _ANYTHING),
    "exempt": _schema("exempt", 1, "", _system("Group", "masters"), _ANYTHING),
}
_LEVELS = FIXED_LEVELS | {
    "system": _limited(30, 33, 64),
    "node-high": _limited(40, 25, 64),
    "leader-election": _limited(10, 0, 16, hand=4),
    "workload-high": _limited(40, 50, 128),
    "workload-low": _limited(100, 90, 128),
    "global-default": _limited(20, 50, 128),
}
_SCHEMAS = FIXED_SCHEMAS | {
    "probes": _schema("exempt", 2, "", _ANYONE, _PROBES),
    "system-leader-election": _schema(
        "leader-election", 100, "ByUser", _MANAGER + _SCHEDULER + _SYSTEM_ACCOUNTS, _ELECTIONS
    ),
    "system-node-high": _schema("node-high", 400, "ByUser", _NODES, _HEARTBEATS),
    "system-nodes": _schema("system", 500, "ByUser", _NODES, _ANYTHING),
    "kube-controller-manager": _schema("workload-high", 800, "ByNamespace", _MANAGER, _ANYTHING),
    "kube-scheduler": _schema("workload-high", 800, "ByNamespace", _SCHEDULER, _ANYTHING),
    "kube-system-service-accounts": _schema("workload-high", 900, "ByNamespace", _SYSTEM_ACCOUNTS, _ANYTHING),
    "service-accounts": _schema("workload-low", 9000, "ByUser", _system("Group", "serviceaccounts"), _ANYTHING),
    "global-default": _schema("global-default", 9900, "ByUser", _ANYONE, _ANYTHING),
}
_LOCK_VERBS = ["get", "create", "update"]
_ENDPOINT_WRITERS = _MANAGER + _accounts("endpoint-controller", "endpointslicemirroring-controller")
_OLD_ELECTIONS = {
    "resourceRules": [_resources(_LOCK_VERBS, "", "endpoints", "configmaps"), *_ELECTIONS["resourceRules"]]
}
_SCHEMAS_BEFORE_1_34 = {
    "endpoint-controller": _schema(
        "workload-high", 150, "ByUser", _ENDPOINT_WRITERS, {"resourceRules": [_resources(_LOCK_VERBS, "", "endpoints")]}
    ),
    "workload-leader-election": _schema("leader-election", 200, "ByUser", _SYSTEM_ACCOUNTS, _OLD_ELECTIONS),
}


def objects(*, features: Features) -> Iterator[Object]:
    return iter(_templates(features))


@cache
def _templates(features: Features) -> list[Object]:
    levels = [_template("PriorityLevelConfiguration", name, spec) for name, spec in _LEVELS.items()]
    schemas = _SCHEMAS if features.since("1.34") else _SCHEMAS | _SCHEMAS_BEFORE_1_34
    return levels + [_with_status(_template("FlowSchema", name, spec)) for name, spec in schemas.items()]


def _template(kind: str, name: str, spec: Object) -> Object:
    annotations = {AUTOUPDATE: "true"}
    owned = {"f:metadata": {"f:annotations": _fields(annotations)}, "f:spec": _fields(spec)}
    # A struct that is no pointer was there before the write, and so only its fields are owned.
    for struct in (owned["f:spec"], owned["f:spec"].get("f:priorityLevelConfiguration", {})):
        struct.pop(".", None)
    entry = _entry(SPEC_MANAGER, "Update", owned)
    meta = {"name": name, "generation": 1, "annotations": annotations, "managedFields": [entry]}
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": meta, "spec": spec}


def _with_status(schema: Object) -> Object:
    condition = dangling(schema, found=True) | {"lastTransitionTime": NOW}
    owned = {"f:status": {"f:conditions": {'k:{"type":"Dangling"}': _fields(condition)}}}
    schema["metadata"]["managedFields"].insert(0, _entry(STATUS_MANAGER, "Apply", owned) | {"subresource": "status"})
    return schema | {"status": {"conditions": [condition]}}


def _fields(value: object) -> Object:
    """As FieldsV1, for data whose lists are all atomic."""
    return {".": {}} | {f"f:{key}": _fields(value[key]) for key in sorted(value)} if isinstance(value, dict) else {}


def _entry(manager: str, operation: str, owned: Object) -> Object:
    entry = {"manager": manager, "operation": operation, "apiVersion": API_VERSION, "time": NOW}
    return entry | {"fieldsType": "FieldsV1", "fieldsV1": owned}


def dangling(schema: Object, *, found: bool) -> Object:
    """The condition that tells whether a flow schema's priority level exists."""
    level = quote(schema["spec"]["priorityLevelConfiguration"]["name"])
    fact = "and it exists" if found else "but there is no such object"
    return {
        "type": "Dangling",
        "status": str(not found),
        "reason": "Found" if found else "NotFound",
        "message": f"This FlowSchema references the PriorityLevelConfiguration object named {level} {fact}",
    }
