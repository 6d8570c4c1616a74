"""What a new object is given, and which ones are refused."""

import pytest
from workloads.manifests import encoded, faulty_fields, submit

INDEXED = {"spec.completionMode": "Indexed", "spec.completions": 5}
QUEUING = "spec.limited.limitResponse.queuing"
QUEUED = {"spec.limited.limitResponse.type": "Queue"}
ANY_USER = [{"kind": "User", "user": {"name": "*"}}]

DEFAULTS = [
    ("deployments", {}, "spec.strategy.rollingUpdate", {"maxUnavailable": "25%", "maxSurge": "25%"}),
    ("deployments", {"spec.strategy.type": "Recreate"}, "spec.strategy", {"type": "Recreate"}),
    ("daemonsets", {}, "spec.updateStrategy.rollingUpdate", {"maxUnavailable": 1, "maxSurge": 0}),
    (
        "statefulsets",
        {"spec.updateStrategy.rollingUpdate.maxUnavailable": 2},
        "spec.updateStrategy.rollingUpdate",
        {"partition": 0},
    ),
    ("replicationcontrollers", {}, "spec.selector", {"app": "web"}),
    ("jobs", {}, "spec.backoffLimit", 6),
    ("jobs", INDEXED | {"spec.backoffLimitPerIndex": 1}, "spec.backoffLimit", 2**31 - 1),
    ("cronjobs", {}, "spec.concurrencyPolicy", "Allow"),
    ("leases", {"spec.preferredHolder": "me"}, "spec", {}),
    ("priorityclasses", {}, "preemptionPolicy", "PreemptLowerPriority"),
    ("certificatesigningrequests", {"spec.username": "root"}, "spec.username", "admin"),
    ("deviceclasses", {"spec.extendedResourceName": "a.io/b"}, "spec", {}),
    ("resourceslices", {"spec.devices": [{"name": "d", "nodeName": "n"}]}, "spec.devices", [{"name": "d"}]),
    ("flowschemas", {}, "spec.matchingPrecedence", 1000),
    ("prioritylevelconfigurations", QUEUED | {QUEUING: {}}, f"{QUEUING}.handSize", 8),
]

# Each change is refused, and the field that it sets is blamed.
BAD_VALUES = [
    ("deployments", "spec.replicas", -1),
    ("deployments", "spec.strategy.rollingUpdate.maxUnavailable", "101%"),
    ("deployments", "spec.strategy.rollingUpdate.maxSurge", "25"),
    ("deployments", "spec.progressDeadlineSeconds", 0),
    ("deployments", "spec.template.spec.restartPolicy", "Never"),
    ("replicasets", "spec.template.spec.activeDeadlineSeconds", 5),
    ("statefulsets", "metadata.name", "a.b"),
    ("statefulsets", "spec.podManagementPolicy", "Random"),
    ("statefulsets", "spec.ordinals.start", -1),
    ("daemonsets", "spec.updateStrategy.rollingUpdate.maxSurge", 1),
    ("controllerrevisions", "data", [1]),
    ("replicationcontrollers", "spec.minReadySeconds", -1),
    ("jobs", "spec.template.spec.restartPolicy", "Always"),
    ("jobs", "spec.backoffLimitPerIndex", 1),
    ("jobs", "spec.managedBy", "nobody"),
    ("cronjobs", "metadata.name", "a" * 53),
    ("cronjobs", "spec.schedule", "60 * * * *"),
    ("cronjobs", "spec.schedule", "* * * * * *"),
    ("cronjobs", "spec.schedule", "@every often"),
    ("cronjobs", "spec.schedule", "TZ=UTC * * * * *"),
    ("cronjobs", "spec.timeZone", "Europe/Atlantis"),
    ("cronjobs", "spec.timeZone", "Local"),
    ("cronjobs", "spec.jobTemplate.spec.manualSelector", True),
    ("poddisruptionbudgets", "spec.minAvailable", "101%"),
    ("leases", "spec.leaseDurationSeconds", 0),
    ("horizontalpodautoscalers", "spec.maxReplicas", 0),
    ("horizontalpodautoscalers", "spec.behavior.scaleUp.stabilizationWindowSeconds", 3601),
    ("priorityclasses", "value", 1_000_000_001),
    ("priorityclasses", "metadata.name", "system-mine"),
    ("runtimeclasses", "handler", "a.b"),
    ("certificatesigningrequests", "spec.request", encoded(b"not PEM")),
    ("certificatesigningrequests", "spec.signerName", "nodots/name"),
    ("certificatesigningrequests", "spec.signerName", "kubernetes.io/legacy-unknown"),
    ("certificatesigningrequests", "spec.expirationSeconds", 599),
    ("resourceclaimtemplates", "spec.metadata.name", "mine"),
    ("resourceslices", "spec.pool.name", "a//b"),
    ("resourceslices", "spec.allNodes", False),
    ("flowschemas", "spec.matchingPrecedence", 1),
    ("flowschemas", "spec.distinguisherMethod.type", "ByColour"),
    ("prioritylevelconfigurations", "spec.limited.lendablePercent", 101),
]

BAD_COMBINATIONS = [
    ("deployments", {"spec.selector.matchLabels.app": "db"}, "spec.template.metadata.labels"),
    ("deployments", {"spec.strategy": {"type": "Recreate", "rollingUpdate": {}}}, "spec.strategy.rollingUpdate"),
    ("jobs", {"spec.completionMode": "Indexed", "spec.parallelism": 2}, "spec.completions"),
    ("jobs", {"spec.manualSelector": True, "spec.selector.matchLabels.a": "b"}, "spec.template.metadata.labels"),
    (
        "jobs",
        INDEXED | {"spec.successPolicy.rules": [{"succeededIndexes": "3-1"}]},
        "spec.successPolicy.rules[0].succeededIndexes",
    ),
    ("jobs", {"spec.podFailurePolicy.rules": [{"action": "Count"}]}, "spec.podFailurePolicy.rules[0]"),
    ("poddisruptionbudgets", {"spec.maxUnavailable": 1}, "spec"),
    ("horizontalpodautoscalers", {"spec.metrics": [{"type": "Pods"}]}, "spec.metrics[0].pods"),
    ("runtimeclasses", {"scheduling.tolerations": [{"key": "a"}] * 2}, "scheduling.tolerations[1]"),
    ("certificatesigningrequests", {"spec.usages": ["any", "any"]}, "spec.usages[1]"),
    ("deviceclasses", {"spec.selectors": [{"cel": {"expression": "1 + 1"}}]}, "spec.selectors[0].cel.expression"),
    ("deviceclasses", {"spec.config": [{"opaque": {"driver": "a"}}]}, "spec.config[0].opaque.parameters"),
    ("resourceclaims", {"spec.devices.requests": [{"name": "gpu"}]}, "spec.devices.requests[0]"),
    (
        "resourceclaims",
        {"spec.devices.constraints": [{"requests": ["nic"], "matchAttribute": "a.io/b"}]},
        "spec.devices.constraints[0].requests[0]",
    ),
    ("resourceslices", {"spec.allNodes": True}, "spec"),
    (
        "resourceslices",
        {"spec.devices": [{"name": "d", "attributes": {"v": {"version": "1.0"}}}]},
        "spec.devices[0].attributes[v].version",
    ),
    ("flowschemas", {"spec.rules": [{"subjects": ANY_USER}]}, "spec.rules[0]"),
    (
        "flowschemas",
        {"spec.rules": [{"subjects": ANY_USER, "nonResourceRules": [{"verbs": ["*"], "nonResourceURLs": ["/a*"]}]}]},
        "spec.rules[0].nonResourceRules[0].nonResourceURLs[0]",
    ),
    ("prioritylevelconfigurations", QUEUED, QUEUING),
    ("prioritylevelconfigurations", QUEUED | {QUEUING: {"queues": 1025, "handSize": 6}}, f"{QUEUING}.handSize"),
]


@pytest.mark.parametrize(("plural", "changes", "field", "expected"), DEFAULTS)
def test_defaults_are_set_and_disabled_fields_dropped(api, plural, changes, field, expected):
    value = submit(api, plural, changes, dryRun="All").ok()
    for name in field.split("."):
        value = value[name]
    assert value == expected


@pytest.mark.parametrize(("plural", "field", "value"), BAD_VALUES)
def test_bad_value_is_refused(api, plural, field, value):
    assert faulty_fields(submit(api, plural, {field: value})) == {field}


@pytest.mark.parametrize(("plural", "changes", "field"), BAD_COMBINATIONS)
def test_bad_combination_is_refused(api, plural, changes, field):
    assert faulty_fields(submit(api, plural, changes)) == {field}


@pytest.mark.parametrize(
    ("plural", "changes", "start"),
    [
        ("deployments", {"metadata.name": "a.b"}, "metadata.name: this is used in Pod names"),
        ("statefulsets", {"spec.revisionHistoryLimit": -1}, "spec.revisionHistoryLimit: a negative value"),
        ("jobs", INDEXED | {"spec.completions": 100_001, "spec.parallelism": 10_001}, "spec: In Indexed Jobs"),
        ("runtimeclasses", {"scheduling.nodeSelector": {"beta.kubernetes.io/os": "linux"}}, "scheduling.nodeSelector"),
    ],
)
def test_doubtful_object_is_taken_with_a_warning(api, plural, changes, start):
    reply = submit(api, plural, changes, dryRun="All")

    assert reply.code == 201
    assert [warning[: len(start)] for warning in reply.warnings] == [start]


def test_job_selects_its_pods_by_its_own_uid(api):
    job = submit(api, "jobs").ok()

    own = {"batch.kubernetes.io/controller-uid": job["metadata"]["uid"]}
    assert job["spec"]["selector"] == {"matchLabels": own}
    assert own.items() <= job["spec"]["template"]["metadata"]["labels"].items()


def test_admin_access_to_devices_needs_a_labelled_namespace(api):
    changes = {"spec.devices.requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu", "adminAccess": True}}]}
    assert faulty_fields(submit(api, "resourceclaims", changes)) == {"spec.devices.requests[0].adminAccess"}

    api.patch("/api/v1/namespaces/{ns}", {"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}}).ok()

    assert submit(api, "resourceclaims", changes).code == 201


def test_misspelt_strategy_is_shown_as_go_holds_it(api):
    reply = submit(api, "deployments", {"spec.strategy": {"type": "rolling", "rollingUpdate": {"maxUnavailable": 1}}})
    assert '{"Type":"rolling","RollingUpdate":{"MaxUnavailable":1,"MaxSurge":0}}' in reply["message"]
