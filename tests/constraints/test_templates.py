import subprocess
import sys

import pytest

from kubesim import ApiError, Cluster

from support.constraints import LABELLED, cel, config, config_map, constraint, denial, namespace, rego_rule, template

CRD = "labelled.constraints.gatekeeper.sh"
TEMPLATES = "/apis/templates.gatekeeper.sh/v1/constrainttemplates"
ALLOW = cel("true")


def test_a_template_has_its_definition_once_it_is_answered(bare, own_api):
    stored = own_api.post(TEMPLATES, LABELLED).ok()

    created = bare.create(constraint())

    assert created["spec"]["enforcementAction"] == "deny"
    assert created["spec"]["parameters"] == {"label": "owner"}
    crd = bare.get("crd", CRD)
    assert crd["metadata"]["labels"] == {"gatekeeper.sh/constraint": "yes"}
    assert crd["metadata"]["ownerReferences"][0]["uid"] == stored["metadata"]["uid"]
    assert crd["spec"]["names"]["categories"] == ["constraint", "constraints"]
    with pytest.raises(ApiError, match="must be of type string"):
        bare.create(constraint("typed", parameters={"label": 1}))


def test_statuses_say_what_is_enforced(bare):
    _, stored = bare.apply([LABELLED, constraint()])
    bare.settle()

    assert bare.get("constrainttemplate", "labelled")["status"]["created"] is True
    (entry,) = bare.get("labelled", "owned")["status"]["byPod"]
    assert (entry["enforced"], entry["constraintUID"]) == (True, stored["metadata"]["uid"])


def test_a_changed_template_changes_the_schema_and_the_policy(bare):
    bare.apply([constraint(), LABELLED])  # the template is applied first
    schema = {"type": "object", "properties": {"why": {"type": "string"}}}

    bare.apply(template("Labelled", schema, code=cel("false", "string(variables.params.why)")))
    bare.apply(constraint(parameters={"why": "never"}))

    assert denial(bare.create, config_map()) == "[owned] never"


def test_a_deleted_template_takes_its_constraints_along_and_can_come_back(bare):
    bare.apply([LABELLED, constraint()])

    bare.delete("constrainttemplate", "labelled")

    bare.create(config_map("free"))
    bare.settle()
    assert bare.list("crd") == []
    bare.apply([LABELLED, constraint("again")])
    assert denial(bare.create, config_map()) == "[again] needs owner"


def test_a_deleted_definition_is_made_again(bare):
    bare.apply([LABELLED, constraint()])

    bare.delete("crd", CRD)
    bare.settle()

    assert bare.list("labelled") == []


def test_only_a_legacy_schema_may_leave_out_types_and_fields(bare):
    schema = {"properties": {"names": {"type": "array"}}}

    refusal = denial(bare.create, template("Loose", schema, code=ALLOW), code=422)
    bare.create(template("Loose", schema, "v1beta1", code=ALLOW))

    assert "properties[parameters].type: Required value" in refusal
    parameters = {"names": [{"a": 1}], "more": True}
    assert bare.create(constraint(kind="Loose", parameters=parameters))["spec"]["parameters"] == parameters


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"crd": {}}, "does not specify CRD Kind"),
        ({"crd": {"spec": {"names": {"kind": "Other"}}}}, 'is not equal to the lowercase of CRD\'s Kind: "other"'),
        ({"targets": []}, "no targets specified"),
        ({"targets": [{"target": "a"}, {"target": "b"}]}, "multi-target templates"),
        ({"targets": [{"target": "elsewhere"}]}, 'target "elsewhere" not recognized'),
    ],
)
def test_a_malformed_template_is_refused(shared_cluster, change, message):
    assert message in denial(shared_cluster.create, LABELLED | {"spec": LABELLED["spec"] | change}, code=422)


def test_a_malformed_constraint_or_config_is_refused(bare):
    bare.apply([LABELLED, namespace("gatekeeper-system")])
    selector = {"matchExpressions": [{"key": "a", "operator": "Near"}]}
    nowhere = constraint(enforcementAction="scoped", scopedEnforcementActions=[{"action": "deny"}])
    misnamed = config()[1] | {"metadata": {"name": "other", "namespace": "gatekeeper-system"}}

    assert "not a valid selector operator" in denial(
        bare.create, constraint(match={"labelSelector": selector}), code=422
    )
    assert denial(bare.create, constraint(enforcementAction="block"), code=500) == (
        'unrecognized enforcementAction: "block" is not within the supported list [deny dryrun warn scoped]'
    )
    assert "unrecognized enforcement points" in denial(bare.create, nowhere, code=500)
    assert denial(bare.create, misnamed, code=422) == "config resource must have name 'config'"


def test_an_update_that_does_not_compile_warns_and_leaves_the_last_policy_in_force(bare, own_api):
    bare.apply([LABELLED, constraint()])
    broken = template("Labelled", code=cel("true", failurePolicy="Maybe"))

    reply = own_api.patch(f"{TEMPLATES}/labelled", broken)

    assert "does not compile: invalid failure policy" in reply.warnings[0]
    assert bare.get("constrainttemplate", "labelled")["status"]["byPod"][0]["errors"][0]["code"] == "ingest_error"
    assert denial(bare.create, config_map()) == "[owned] needs owner"


def test_without_an_engine_rego_is_refused_with_the_remedy(bare, monkeypatch):
    monkeypatch.setenv("PATH", "")

    assert "conda install -c conda-forge opa" in denial(bare.create, rego_rule('msg := "no"'), code=422)
    bare.create(template("Both", rego="package both", code=ALLOW))


def test_constraints_follow_a_restart_and_a_restore(tmp_path):
    with Cluster(controllers="none", data=tmp_path / "data") as first:
        empty = first.snapshot()
        first.apply([LABELLED, constraint()])
    with Cluster(controllers="none", data=tmp_path / "data") as second:
        assert denial(second.create, config_map()) == "[owned] needs owner"
        guarded = second.snapshot()
        second.restore(empty)
        second.create(config_map())
        second.restore(guarded)
        assert denial(second.create, config_map()) == "[owned] needs owner"


def test_a_cluster_without_templates_does_not_load_their_code():
    script = f"import kubesim, sys\nwith kubesim.Cluster() as kube: kube.apply({config_map()})\nprint(*sys.modules)"

    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert "kubesim.registry.gatekeeper.validation" in modules
    assert "kubesim.registry.gatekeeper.constraints" not in modules
