"""Single edits to a manifest: `breaks` are the mistakes that people make, `changes` are honest updates."""

import copy
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

REMOVE = object()

# How much of a generated suite goes to a kind; 1 if it is not named.
WEIGHTS = {
    "Pod": 36, "Service": 14, "Deployment": 12, "Job": 10, "StatefulSet": 7, "Ingress": 7, "CronJob": 6,
    "HorizontalPodAutoscaler": 6, "DaemonSet": 5, "NetworkPolicy": 5, "PersistentVolumeClaim": 5, "Secret": 5,
    "ConfigMap": 4, "PersistentVolume": 4, "PodDisruptionBudget": 3, "Role": 3, "RoleBinding": 3, "Namespace": 3,
    "ClusterRole": 2, "ClusterRoleBinding": 2, "EndpointSlice": 2, "Event": 2, "LimitRange": 2, "Node": 2,
    "ReplicaSet": 2, "ResourceQuota": 2, "ServiceAccount": 2, "StorageClass": 2,
}  # fmt: skip

# How often a sort of edit is picked, where a manifest offers it; 2 if it is not named.
SORTS = {"remove": 7, "empty": 4, "illegal": 5, "enum": 5, "negative": 4, "zero": 3, "too-large": 3, "quantity": 4,
         "duplicate": 4, "conflict": 6, "format": 4, "upper-case": 3, "too-long": 1, "flip": 1, "type": 0.5,
         "empty-list": 1.5, "other": 10, "add": 6}  # fmt: skip

QUANTITIES = re.compile(
    r"(^|\.)(limits|requests|hard|capacity|min|max|default|defaultRequest|maxLimitRequestRatio|podFixed)\.[^\[]+$"
    r"|\.(sizeLimit|divisor|averageValue|target\.value)$"
)
LABELS = {"labels", "matchLabels", "nodeSelector", "selector"}
FREE_KEYS = LABELS | {"annotations", "data", "binaryData", "stringData", "limits", "requests", "hard", "parameters"}
FREE_TEXT = re.compile(
    r"(\.(command|args|verbs|resources|mountOptions)\[\d+\]|env\[\d+\]\.value|\.(image|workingDir|audience)"
    r"|^(description|message|note)|(annotations|^data|^stringData|parameters|volumeAttributes)\..*)$"
)
ENUMS = [
    ["Always", "OnFailure", "Never", "IfNotPresent"], ["TCP", "UDP"], ["HTTPS", "HTTP"], ["In", "NotIn", "Exists"],
    ["NoSchedule", "NoExecute"], ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"], ["Local", "Cluster"],
    ["RollingUpdate", "Recreate", "OnDelete"], ["Parallel", "OrderedReady"], ["Delete", "Retain"], ["Indexed", "NonIndexed"],
    ["Forbid", "Replace"], ["ClientIP", "None"], ["IPv4", "IPv6"], ["SingleStack", "PreferDualStack", "RequireDualStack"],
    ["ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"], ["Block", "Filesystem"], ["WaitForFirstConsumer", "Immediate"],
    ["Prefix", "Exact"], ["Role", "ClusterRole"], ["User", "Group", "ServiceAccount"], ["Ignore", "Fail"], ["Normal", "Warning"],
    ["Opaque", "kubernetes.io/tls"], ["DoNotSchedule", "ScheduleAnyway"], ["Failed", "TerminatingOrFailed"],
    ["RuntimeDefault", "Unconfined", "Localhost"], ["Utilization", "AverageValue", "Value"], ["Container", "Pod"],
    ["NotTerminating", "BestEffort"], ["AlwaysAllow", "IfHealthyBudget"], ["ClusterFirstWithHostNet", "ClusterFirst"],
]  # fmt: skip

# Where a string has a format of its own: (path, {name of the mistake: value}).
FORMATS = [
    (r"\.(ip|addresses\[\d+\]|nameservers\[\d+\]|externalIPs\[\d+\])$", {"bad-ip": "192.0.2.300", "host-for-ip": "db.example.com", "loopback": "127.0.0.1"}),
    (r"(cidr|CIDR|cidrs\[\d+\]|CIDRs\[\d+\]|except\[\d+\]|Ranges\[\d+\])$", {"no-prefix": "198.51.100.0", "bad-prefix": "198.51.100.0/33", "other-range": "203.0.113.0/24"}),
    (r"\.(path|mountPath|subPath|devicePath|localhostProfile)$", {"dot-dot": "../up", "relative": "some/where", "absolute": "/some/where"}),
    (r"\.schedule$", {"six-fields": "0 0 3 * * *", "minute-60": "60 3 * * *", "in-words": "daily", "with-zone": "TZ=UTC 0 3 * * *"}),
    (r"\.timeZone$", {"unknown-zone": "Europe/Atlantis", "local-zone": "Local"}),
    (r"\.(host|hosts\[\d+\]|externalName)$", {"with-port": "shop.example.com:80", "ip-for-host": "192.0.2.1", "inner-star": "shop.*.example.com"}),
    (r"\.(maxSurge|maxUnavailable|minAvailable)$", {"over-100": "150%", "no-percent-sign": "25", "zero-percent": "0%"}),
    (r"\.fieldPath$", {"unknown-field": "spec.nodename"}),
    (r"^(data|binaryData)\.", {"not-base64": "plain text!"}),
    (r"\.image$", {"trailing-space": "web:1 "}),
    (r"([eE]xpression)$", {"bad-syntax": "1 +", "undeclared": "nothing.here"}),
    (r"\.succeededIndexes$", {"out-of-range": "0-9", "descending": "3-1"}),
    (r"(Time|Timestamp)$", {"date-only": "2015-06-01"}),
]  # fmt: skip

# A second member of a union, or a field that does not go with its neighbours: (kind, path of the parent, fields).
POD = r"(^spec|template\.spec)$"
CONTAINER = r"[cC]ontainers\[\d+\]$"
CONFLICTS = [
    ("", r"(Probe|postStart|preStop)$", {"exec": {"command": ["true"]}, "tcpSocket": {"port": 80}}),
    ("", r"(liveness|startup)Probe$", {"successThreshold": 2}),
    ("", r"volumes\[\d+\]$", {"emptyDir": {}, "secret": {"secretName": "other"}}),
    ("", r"sources\[\d+\]$", {"secret": {"name": "other"}}),
    ("", r"env\[\d+\]$", {"value": "both", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}),
    ("", r"valueFrom$", {"secretKeyRef": {"name": "other", "key": "k"}}),
    ("", r"envFrom\[\d+\]$", {"secretRef": {"name": "other"}, "configMapRef": {"name": "other"}}),
    ("", r"volumeMounts\[\d+\]$", {"subPathExpr": "$(POD)", "mountPropagation": "Bidirectional"}),
    ("", r"tolerations\[\d+\]$", {"value": "v", "tolerationSeconds": 5}),
    ("", r"matchExpressions\[\d+\]$", {"values": ["extra"]}),
    ("", r"seccompProfile$", {"localhostProfile": "other.json"}),
    ("", r"ontainers\[\d+\]\.securityContext$", {"procMount": "Unmasked"}),
    ("", r"initContainers\[\d+\]$", {"readinessProbe": {"tcpSocket": {"port": 80}}}),
    ("", CONTAINER, {"restartPolicy": "Sometimes", "volumeMounts": [{"name": "missing", "mountPath": "/m"}]}),
    ("", r"template\.spec$", {"restartPolicy": "Never", "activeDeadlineSeconds": 60}),
    ("Pod", POD, {"hostNetwork": True, "hostPID": True, "nodeName": "node-1", "priority": 5, "os": {"name": "windows"},
                  "ephemeralContainers": [{"name": "debug", "image": "debug:1"}]}),
    ("Deployment", r"strategy$", {"rollingUpdate": {"maxSurge": 1}}),
    ("Job", r"^spec$", {"selector": {"matchLabels": {"app": "other"}}, "maxFailedIndexes": 1, "backoffLimitPerIndex": 1}),
    ("Job", r"podFailurePolicy\.rules\[\d+\]$", {"onPodConditions": [{"type": "Ready"}], "onExitCodes": {"operator": "In", "values": [3]}}),
    ("CronJob", r"jobTemplate\.spec$", {"manualSelector": True, "selector": {"matchLabels": {"app": "other"}}}),
    ("Service", r"^spec$", {"clusterIP": "None", "externalTrafficPolicy": "Local", "loadBalancerClass": "example.com/other",
                            "healthCheckNodePort": 80, "loadBalancerSourceRanges": ["198.51.100.0/24"],
                            "allocateLoadBalancerNodePorts": False, "ipFamilies": ["IPv6"]}),
    ("Service", r"ports\[\d+\]$", {"nodePort": 8080}),
    ("Ingress", r"[bB]ackend$", {"resource": {"kind": "Bucket", "name": "b"}, "service": {"name": "s", "port": {"number": 80}}}),
    ("Ingress", r"\.port$", {"name": "http", "number": 80}),
    ("NetworkPolicy", r"(from|to)\[\d+\]$", {"podSelector": {}, "ipBlock": {"cidr": "198.51.100.0/24"}}),
    ("NetworkPolicy", r"ports\[\d+\]$", {"endPort": 90}),
    ("PodDisruptionBudget", r"^spec$", {"minAvailable": 1, "maxUnavailable": 1}),
    ("HorizontalPodAutoscaler", r"metrics\[\d+\]$", {"pods": {"metric": {"name": "m"}, "target": {"type": "AverageValue", "averageValue": "1"}}}),
    ("HorizontalPodAutoscaler", r"target$", {"averageValue": "1", "averageUtilization": 50}),
    ("PersistentVolume", r"^spec$", {"nfs": {"server": "files.example.com", "path": "/x"}}),
    ("PersistentVolumeClaim", r"^spec$", {"dataSourceRef": {"kind": "PersistentVolumeClaim", "name": "other"}}),
    ("ConfigMap", r"^binaryData$", {"colour": "Ymx1ZQ=="}),
    ("Role|ClusterRole", r"rules\[\d+\]$", {"nonResourceURLs": ["/healthz"], "resources": ["pods"]}),
    ("RoleBinding|ClusterRoleBinding", r"subjects\[\d+\]$", {"apiGroup": "rbac.authorization.k8s.io"}),
    ("ResourceSlice", r"^spec$", {"allNodes": True}),
    ("VolumeAttachment", r"source$", {"inlineVolumeSpec": {"accessModes": ["ReadWriteOnce"], "csi": {"driver": "d", "volumeHandle": "h"}}}),
    ("ResourceClaim|ResourceClaimTemplate", r"requests\[\d+\]$", {"firstAvailable": [{"name": "a", "deviceClassName": "a"}]}),
]  # fmt: skip


@dataclass(frozen=True)
class Edit:
    path: tuple
    sort: str
    label: str
    make: Callable[[Any], Any]  # the new value, from the old one

    def __str__(self):
        return f"{dotted(self.path)}:{self.label}"

    def applied(self, manifest):
        result = parent = copy.deepcopy(manifest)
        *steps, last = self.path
        for step in steps:
            parent = parent[step]
        value = self.make(parent[last] if isinstance(parent, list) else parent.get(last))
        if value is REMOVE:
            del parent[last]
        else:
            parent[last] = copy.deepcopy(value)
        return result


def dotted(path):
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def put(path, sort, label, value):
    return Edit(path, sort, label, lambda _: value)


def fields(value, path=()):
    """Every (path, value) inside a manifest, apart from those that say what it is and where it goes."""
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        here = (*path, key)
        if here not in (("apiVersion",), ("kind",), ("metadata", "namespace")) and key != "url" and child is not None:
            if here != ("metadata",):
                yield here, child
            yield from fields(child, here)


def _can_remove(manifest, path):
    """The real server panics, and drops the connection, on a Job with a success policy and no completions."""
    return isinstance(path[-1], str) and not (path == ("spec", "completions") and "successPolicy" in manifest["spec"])


def _is_enum(path, value):
    return (
        re.fullmatch(r"[A-Z][A-Za-z]+\d?", value)
        and path[-1] not in ("name", "key")
        and not FREE_TEXT.search(dotted(path))
    )


def _alternatives(value):
    return next(([other for other in family if other != value] for family in ENUMS if value in family), [])


def _string_breaks(path, value):
    where = dotted(path)
    yield put(path, "empty", "empty", "")
    if QUANTITIES.search(where):
        for label, quantity in {
            "bad-unit": "1GB",
            "negative": "-1",
            "too-large": "900Ti",
            "fraction": "0.0005",
        }.items():
            yield put(path, "quantity", label, quantity)
    elif _is_enum(path, value):
        yield put(path, "enum", "unknown-enum", "Sometimes")
        yield put(path, "enum", "lower-case", value.lower())
        for other in _alternatives(value):
            yield put(path, "enum", f"to-{other}", other)
    elif not FREE_TEXT.search(where):
        yield Edit(path, "upper-case", "upper-case", str.upper)
        yield put(path, "illegal", "illegal", "my_app v2!")
        yield Edit(path, "illegal", "trailing-dash", lambda old: old + "-")
        yield put(path, "too-long", "64-long", "a" * 64)
        if path[-1] == "name":
            yield put(path, "too-long", "254-long", "a" * 254)
            yield put(path, "illegal", "dotted", "my.app")


def breaks(manifest):
    for path, value in fields(manifest):
        where = dotted(path)
        if _can_remove(manifest, path):
            yield put(path, "remove", "remove", REMOVE)
        if isinstance(value, bool):
            yield put(path, "flip", "flip", not value)
            yield put(path, "type", "quoted", str(value).lower())
        elif isinstance(value, int):
            yield put(path, "negative", "negative", -1)
            yield put(path, "too-large", "too-large", 2_000_000_000)
            yield put(path, "type", "quoted", str(value))
            if value:
                yield put(path, "zero", "zero", 0)
        elif isinstance(value, str) and value:
            yield from _string_breaks(path, value)
            if re.fullmatch(r"[1-9]\d*|true|false", value):
                yield put(path, "type", "unquoted", int(value) if value.isdigit() else value == "true")
        elif isinstance(value, list) and value:
            yield Edit(path, "duplicate", "duplicate", lambda old: [*old, old[0]])
            yield put(path, "empty-list", "empty", [])
        elif isinstance(value, dict):
            if path[-1] in FREE_KEYS and value and all(isinstance(item, str) for item in value.values()):
                yield Edit(path, "illegal", "illegal-key", lambda old: old | {"my key!": next(iter(old.values()))})
            for kinds, pattern, additions in CONFLICTS:
                if (not kinds or manifest["kind"] in kinds.split("|")) and re.search(pattern, where):
                    yield from (
                        put((*path, key), "conflict", "add", new) for key, new in additions.items() if key not in value
                    )
        if isinstance(value, str | int):
            for pattern, mistakes in FORMATS:
                if re.search(pattern, where):
                    yield from (put(path, "format", label, wrong) for label, wrong in mistakes.items())


def _scaled(quantity, factor):
    return re.sub(r"[\d.]+", lambda number: f"{float(number[0]) * factor:g}", quantity, count=1)


def changes(manifest):
    for path, value in fields(manifest):
        if path == ("metadata", "name"):
            continue
        if _can_remove(manifest, path):
            yield put(path, "remove", "remove", REMOVE)
        if isinstance(value, bool):
            yield put(path, "other", "flip", not value)
        elif isinstance(value, int):
            yield put(path, "other", "raise", value + 1)
            if value > 1:
                yield put(path, "other", "lower", value - 1)
        elif isinstance(value, list) and len(value) > 1:
            yield Edit(path, "other", "drop-last", lambda old: old[:-1])
            yield Edit(path, "other", "reverse", lambda old: old[::-1])
        elif (
            isinstance(value, dict)
            and path[-1] in LABELS | {"annotations"}
            and all(isinstance(item, str) for item in value.values())
        ):
            yield put((*path, "extra"), "add", "add", "yes")
        elif not isinstance(value, str):
            continue
        elif QUANTITIES.search(dotted(path)) or value.endswith("%"):
            yield put(path, "other", "double", _scaled(value, 2))
            yield put(path, "other", "halve", _scaled(value, 0.5))
        elif others := _alternatives(value):
            yield from (put(path, "other", f"to-{other}", other) for other in others)
        elif path[0] in ("data", "binaryData"):
            yield put(path, "other", "other", "b3RoZXI=")
        elif "192.0.2." in value or "198.51.100." in value:
            yield put(path, "other", "other", re.sub(r"192\.0\.2|198\.51\.100", "203.0.113", value))
        elif not _is_enum(path, value):
            yield Edit(
                path, "other", "other", lambda old: old.replace("2015", "2016") if old.startswith("2015") else old + "2"
            )


def shuffled(rng, choices):
    """(anything, Edit) pairs in a random order in which each sort of edit comes up as often as SORTS says."""
    piles = defaultdict(list)
    for choice in choices:
        piles[choice[1].sort].append(choice)
    while piles:
        (sort,) = rng.choices(list(piles), [SORTS.get(sort, 2) for sort in piles])
        yield piles[sort].pop(rng.randrange(len(piles[sort])))
        if not piles[sort]:
            del piles[sort]


def spread(rng, choices, count):
    """`count` of the (Sample, Edit) pairs, shared out among the kinds by WEIGHTS."""
    by_kind = defaultdict(list)
    for choice in choices:
        by_kind[choice[0].kind].append(choice)
    queue = [
        (turn / WEIGHTS.get(kind, 1), choice)
        for kind, of_kind in by_kind.items()
        for turn, choice in enumerate(shuffled(rng, of_kind))
    ]
    return [choice for _, choice in sorted(queue, key=lambda entry: entry[0])[:count]]
