"""ValidatingAdmissionPolicy, beyond what the parity scenarios cover."""

import pytest

from support.admission import BINDINGS, CONFIG_MAPS, POLICIES, binding, config_map, enforced, installed, policy

RBAC = "/apis/rbac.authorization.k8s.io/v1"
SECRETS = "/api/v1/namespaces/{ns}/secrets"
OF_SECRETS = {"apiVersion": "v1", "kind": "Secret"}


def denial(answer):
    assert answer.code == 422, answer.body
    return answer["message"].partition("denied request: ")[2]


def as_user(api, name, *permissions):
    """Headers for a user who may do these things, each a verb and a resource, throughout the cluster."""
    own = {"metadata": {"name": f"{api.ns}-{name}"}}
    rules = [{"verbs": [verb], "apiGroups": ["*"], "resources": [resource]} for verb, resource in permissions]
    role = {"kind": "ClusterRole", **own["metadata"]}
    api.post(f"{RBAC}/clusterroles", own | {"rules": rules}).ok()
    api.post(
        f"{RBAC}/clusterrolebindings", own | {"roleRef": role, "subjects": [{"kind": "User", "name": role["name"]}]}
    ).ok()
    return {"Impersonate-User": role["name"]}


def test_policy_runs_with_each_selected_parameter(api):
    for name, labels in (("first", {"ban": "yes"}), ("second", {"ban": "yes"}), ("third", {})):
        api.post(SECRETS, {"metadata": {"name": name, "labels": labels}}).ok()
    reference = {"selector": {"matchLabels": {"ban": "yes"}}, "parameterNotFoundAction": "Deny"}
    checked = policy(api, "object.metadata.name != params.metadata.name", paramKind=OF_SECRETS)
    with enforced(api, checked, binding(api, paramRef=reference)):
        assert [api.post(CONFIG_MAPS, config_map(name)).code for name in ("first", "second", "third")] == [
            422,
            422,
            201,
        ]


@pytest.mark.parametrize(("failure_policy", "code"), [("Fail", 422), ("Ignore", 201)])
def test_unknown_parameter_kind_follows_the_failure_policy(api, failure_policy, code):
    unknown = {"apiVersion": "example.com/v1", "kind": "Absent"}
    with enforced(api, policy(api, "true", paramKind=unknown, failurePolicy=failure_policy)):
        assert api.post(CONFIG_MAPS, config_map()).code == code


def test_variable_with_a_loop_leaves_the_loop_that_uses_it_alone(api):
    variables = [{"name": "tens", "expression": "[1, 2].map(n, n * 10)"}]
    with enforced(api, policy(api, "[3, 4].map(n, variables.tens[0] + n) == [13, 14]", variables=variables)):
        assert api.post(CONFIG_MAPS, config_map()).code == 201


def test_expression_asks_rbac_about_the_user(api):
    writer = as_user(api, "writer", ("create", "configmaps"))
    reader = as_user(api, "reader", ("create", "configmaps"), ("get", "secrets"))
    with enforced(api, policy(api, "authorizer.group('').resource('secrets').check('get').allowed()")):
        assert api.post(CONFIG_MAPS, config_map(), headers=writer).code == 422
        assert api.post(CONFIG_MAPS, config_map(), headers=reader).code == 201


def test_audit_lets_a_request_pass_unless_an_annotation_fails(api):
    annotations = [{"key": "team", "valueExpression": "string(object.data.team)"}]
    with enforced(api, policy(api, "false", auditAnnotations=annotations), binding(api, "Audit")):
        passed = api.post(CONFIG_MAPS, config_map(team="a"))
        assert (passed.code, passed.warnings) == (201, [])
        assert denial(api.post(CONFIG_MAPS, config_map("two", other="a"))).endswith("no such key: team")


def test_naming_parameters_takes_the_right_to_read_them(api):
    may_write = ("create", "*")
    blind, sighted = as_user(api, "blind", may_write), as_user(api, "sighted", may_write, ("get", "secrets"))
    checked = policy(api, "true", paramKind=OF_SECRETS)
    bound = binding(api, paramRef={"name": "limits", "parameterNotFoundAction": "Allow"})
    assert 'must have "get" permission' in api.post(POLICIES, checked, headers=blind).causes[0]
    assert api.post(POLICIES, checked, headers=sighted, dryRun="All").code == 201
    with installed(api, POLICIES, checked):
        assert 'does not have "get" permission' in api.post(BINDINGS, bound, headers=blind).causes[0]
        assert api.post(BINDINGS, bound, headers=sighted, dryRun="All").code == 201


def test_restore_brings_a_policy_back_and_takes_it_away(bare, own_api):
    without = bare.snapshot()
    with enforced(own_api, policy(own_api, "false")):
        with_policy = bare.snapshot()
    bare.restore(with_policy)
    assert denial(own_api.post(CONFIG_MAPS, config_map())) == "failed expression: false"
    bare.restore(without)
    assert own_api.post(CONFIG_MAPS, config_map()).code == 201
