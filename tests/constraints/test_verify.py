import re

import pytest
import yaml

from support.constraints import LABELLED, cel, config_map, constraint, namespace, template
from support.docs import run_page
from support.files import write_files
from support.mutators import deployment, expansion_template
from support.programs import kubesim, require

DELETION = {"operation": "DELETE", "oldObject": config_map()}
FILES = {
    "template": LABELLED,
    "constraint": constraint(),
    "mistyped": constraint(parameters={"label": 1}),
    "misspelled": constraint(parameters={"lable": "a"}),
    "live": constraint(match={"namespaceSelector": {"matchLabels": {"env": "live"}}}),
    "pods": constraint(of="Pod"),
    "expansion": expansion_template("pods"),
    "good": config_map(labels={"owner": "ops"}),
    "bad": config_map(namespace="shop"),
    "shop": namespace("shop", env="live"),
    "deployment": deployment(),
    "deletion": {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": DELETION},
}


def case(name, violations="yes", message=None, **fields):
    return {
        "name": name,
        "object": f"{name}.yaml",
        "assertions": [{"violations": violations, "message": message}],
    } | fields


def trying(name, *cases, **fields):
    return {"name": name, "template": "template.yaml", "constraint": f"{name}.yaml", "cases": list(cases)} | fields


@pytest.fixture
def verify(tmp_path):
    def run(tests, *arguments, **files):
        suite = {"apiVersion": "test.gatekeeper.sh/v1alpha1", "kind": "Suite", "tests": tests}
        objects = FILES | files | {"suite": suite}
        write_files(tmp_path, {f"a/b/{name}.yaml": yaml.safe_dump(obj) for name, obj in objects.items()})
        done = kubesim("verify", *arguments, cwd=tmp_path)
        return done.returncode, re.sub(r"\t\(?\d+\.\d{3}s\)?", "", done.stdout + done.stderr).splitlines()

    return run


def test_a_suite_passes_with_every_kind_of_case(verify):
    tests = [
        trying("constraint", case("good", False), case("bad", 1, "^needs own"), case("bad", 0, "x"), case("deletion")),
        trying("live", case("bad", 1, "missing Namespace"), case("bad", 1, "needs", inventory=["shop.yaml"])),
        trying("pods", case("deployment", True, r"\[Implied by pods\] needs"), expansion="expansion.yaml"),
        trying("mistyped", invalid=True),
        trying("absent", skip=True),
    ]

    assert verify(tests, "a/...") == (0, ["ok\ta/b/suite.yaml", "PASS"])


def test_failures_are_told_as_gator_does(verify):
    cases = case("good"), case("bad", 2, "owner"), case("absent"), case("good", "maybe"), case("good", assertions=[])
    tests = [trying("constraint", *cases), trying("misspelled"), trying("pods", invalid=True)]

    code, lines = verify(tests, "a/b")

    assert code == 1
    assert [line.strip() for line in lines if "--- FAIL" not in line] == [
        "unexpected number of violations: got 0 violations but want at least 1: got messages []",
        'unexpected number of violations: got 1 violations containing "owner" but want exactly 2: '
        "got messages [needs owner]",
        "a/b/absent.yaml: No such file or directory",
        'invalid yaml: assertion.violation, if set, must be a nonnegative integer, "yes", or "no"',
        "invalid Case: assertions must be non-empty",
        "invalid Constraint: unknown fields: [spec.parameters.lable]",
        "constraint should have failed schema validation",
        "FAIL\ta/b/suite.yaml",
        "FAIL",
    ]


def test_run_chooses_tests_and_cases(verify):
    tests = [trying("constraint", case("good"), case("bad")), trying("pods", case("bad"))]

    assert verify(tests, "-v", "--run", "^con//bad", "a/b/suite.yaml")[1] == [
        "=== RUN   constraint",
        "    === SKIP  good",
        "    === RUN   bad",
        "    --- PASS: bad",
        "--- PASS: constraint",
        "=== SKIP  pods",
        "ok\ta/b/suite.yaml",
        "PASS",
    ]


def test_a_name_that_no_file_can_have_fails_its_case(verify):
    code, lines = verify([trying("constraint", case("odd", object="a\0.yaml"))], "a/b")
    assert code == 1 and any(line.endswith("a path cannot hold a NUL character") for line in lines)


def test_finding_no_suite_is_an_error(verify):
    assert verify([], "a") == (1, ["error: a: found no Suite; a/... looks in the folders below"])


def test_a_template_in_both_languages_can_run_its_rego_with_a_trace(verify):
    require("opa")
    rego = 'package p\nviolation[{"msg": name}] { data.inventory.cluster.v1.Namespace[name] }'
    tests = [trying("constraint", case("bad", 1, "shop", inventory=["shop.yaml"]))]
    both = template("Labelled", rego=rego, code=cel("true"))

    code, lines = verify(tests, "a/b", "--trace", "--enable-k8s-native-validation=false", template=both)

    assert code == 0
    assert any("Enter data.template.violation" in line for line in lines)


def test_the_page(tmp_path):
    require("opa")
    run_page("docs/constraints.md", tmp_path)
