import pytest

from support.constraints import DENIED, LABELLED, cel, config, config_map, constraint, denial, namespace, template
from support.mutators import assign_metadata, deployment, expansion_template

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"


def scoped(name, **points):
    entries = [{"action": action, "enforcementPoints": [{"name": point}]} for action, point in points.items()]
    return constraint(name, enforcementAction="scoped", scopedEnforcementActions=entries)


def audit_of(cluster, name="owned"):
    cluster.settle()
    return cluster.get("labelled", name)["status"]


def test_each_action_has_its_effect(bare, own_api):
    plain = [constraint(action, enforcementAction=action) for action in ("deny", "warn", "dryrun")]
    here = scoped("here", deny="*", warn="validation.gatekeeper.sh")
    bare.apply([LABELLED, *plain, here, scoped("elsewhere", deny="audit.gatekeeper.sh")])

    reply = own_api.post(CONFIG_MAPS, config_map())

    assert (reply.code, reply["reason"]) == (403, "Forbidden")
    assert reply["message"] == f"{DENIED}[deny] needs owner\n[here] needs owner"
    assert reply.warnings == ["[here] needs owner", "[warn] needs owner"]
    assert own_api.post(CONFIG_MAPS, config_map(labels={"owner": "ops"})).ok() is not None


def test_an_update_matches_by_the_old_object_too(bare):
    selectors = {
        "labelSelector": {"matchLabels": {"tier": "web"}},
        "namespaceSelector": {"matchLabels": {"env": "live"}},
    }
    bare.apply([LABELLED, constraint(match=selectors), namespace("shop", env="live")])
    bare.create(config_map(labels={"tier": "web"}))
    bare.create(config_map("other", namespace="shop"))
    bare.create(config_map(namespace="shop", labels={"tier": "web", "owner": "ops"}))

    assert denial(bare.update, config_map(namespace="shop")) == "[owned] needs owner"


def test_namespaces_can_be_exempt(bare):
    spared = config(match=[{"excludedNamespaces": ["kube-*"], "processes": ["webhook", "mutation-webhook"]}])
    opted_out = namespace("free", **{"admission.gatekeeper.sh/ignore": "yes"})
    bare.apply([LABELLED, constraint(), *spared, opted_out, assign_metadata("tier", "metadata.labels.tier", "web")])

    for name in ("gatekeeper-system", "kube-public", "free"):
        assert "labels" not in bare.create(config_map(namespace=name))["metadata"]
    assert denial(bare.create, config_map()) == "[owned] needs owner"


def test_generated_objects_are_judged_after_their_mutation(bare, own_api):
    bare.apply([LABELLED, constraint(of="Pod"), expansion_template("pods")])

    assert denial(bare.create, deployment()) == "[owned] [Implied by pods] needs owner"
    bare.patch("expansiontemplate", "pods", {"spec": {"enforcementAction": "warn"}})
    path = "/apis/apps/v1/namespaces/default/deployments"
    assert own_api.post(path, deployment("warned")).warnings == ["[owned] [Implied by pods] needs owner"]
    bare.apply(assign_metadata("owner", "metadata.labels.owner", "ops", match={"source": "Generated"}))
    assert own_api.post(path, deployment("mutated")).warnings == []


def test_a_scale_is_reviewed_and_a_status_is_not(bare):
    bare.create(deployment())
    bare.apply([template("Frozen", code=cel("false", "request.kind.kind")), constraint(kind="Frozen", of="*")])

    assert (
        denial(lambda: bare.patch("deploy", "web", {"spec": {"replicas": 2}}, subresource="scale")) == "[owned] Scale"
    )
    bare.patch("deploy", "web", {"status": {"replicas": 1}}, subresource="status")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (cel("false", "request.userInfo.username + ' in ' + namespaceObject.metadata.name"), "admin in default"),
        (cel("object.spec.size > 1"), "expression 'object.spec.size > 1' resulted in error: no such key: spec"),
        (cel("false", "object.metadata.name"), "failed expression: false"),
        (cel("object.spec.size > 1", failurePolicy="Ignore"), None),
        (cel("false", matchCondition=[{"name": "other", "expression": "variables.params.label == 'team'"}]), None),
        (cel("false", matchCondition=[{"name": "this", "expression": "variables.params.label == 'owner'"}]), "no"),
    ],
)
def test_cel_has_its_variables_conditions_and_failure_policy(bare, own_api, code, message):
    bare.apply([template("Rule", code=code), constraint(kind="Rule", enforcementAction="warn")])

    assert own_api.post(CONFIG_MAPS, config_map()).warnings == ([f"[owned] {message}"] if message else [])


def test_gatekeepers_own_webhooks_are_not_called_but_can_turn_on_deletes(bare):
    service = {"name": "gatekeeper-webhook-service", "namespace": "gatekeeper-system"}
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE", "DELETE"]}
    webhook = {"clientConfig": {"service": service}, "rules": [rule], "sideEffects": "None"}
    webhook |= {"name": "validation.gatekeeper.sh", "admissionReviewVersions": ["v1"]}
    configuration = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    kept = template("Kept", code=cel("false", "string(variables.anyObject.metadata.name)"), operations=["DELETE"])
    bare.apply([kept, constraint(kind="Kept"), config_map("before")])
    bare.delete("configmap", "before")

    bare.apply(configuration | {"metadata": {"name": "gatekeeper"}, "webhooks": [webhook]})
    bare.create(config_map("after"))

    assert denial(bare.delete, "configmap", "after") == "[owned] after"


def test_the_audit_lists_what_is_already_there_and_follows_within_a_minute(bare):
    unaudited = config(match=[{"excludedNamespaces": ["kube-*"], "processes": ["audit"]}])
    bare.apply([*unaudited, config_map(), config_map(namespace="kube-public")])
    bare.apply([LABELLED, constraint(), scoped("scoped", warn="audit.gatekeeper.sh")])

    assert audit_of(bare)["violations"] == [
        {"group": "", "version": "v1", "kind": "ConfigMap", "namespace": "default", "name": "settings"}
        | {"message": "needs owner", "enforcementAction": "deny"}
    ]
    assert audit_of(bare, "scoped")["violations"][0]["enforcementActions"] == ["warn"]
    bare.delete("configmap", "settings")
    bare.clock.advance(60)
    assert audit_of(bare)["totalViolations"] == 0
    assert audit_of(bare).keys() == {"auditTimestamp", "byPod", "totalViolations"}


def test_the_audit_counts_all_but_lists_twenty_short_messages(bare):
    bare.apply([config_map(f"map-{number:02}") for number in range(25)])
    bare.apply([LABELLED, constraint(parameters={"label": "x" * 300}, match={"namespaces": ["default"]})])

    status = audit_of(bare)

    assert status["totalViolations"] == 25
    assert [entry["name"] for entry in status["violations"]] == [f"map-{number:02}" for number in range(20)]
    assert status["violations"][0]["message"] == f"needs {'x' * 247}..."
