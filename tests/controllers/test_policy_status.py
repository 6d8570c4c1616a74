"""The warnings in a ValidatingAdmissionPolicy's status."""

import pytest

DEPLOYMENTS, CONFIG_MAPS = ("apps", "v1", "deployments"), ("", "v1", "configmaps")
WIDGETS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.acme.example}
spec:
  group: acme.example
  scope: Cluster
  names: {plural: widgets, kind: Widget}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
"""


def warnings(kube, expression, *matched, **spec):
    rules = [{"apiGroups": [g], "apiVersions": [v], "resources": [r], "operations": ["*"]} for g, v, r in matched]
    spec = {"matchConstraints": {"resourceRules": rules}, "validations": [{"expression": expression}], **spec}
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy"}
    kube.apply(kind | {"metadata": {"name": "checked"}, "spec": spec})
    kube.settle()
    policy = kube.get("validatingadmissionpolicy", "checked")
    assert policy["status"]["observedGeneration"] == policy["metadata"]["generation"]
    found = policy["status"].get("typeChecking", {}).get("expressionWarnings", ())
    return {each["fieldRef"]: each["warning"] for each in found}


def test_each_kind_that_lacks_a_field_is_named_until_that_is_mended(kube):
    assert warnings(kube, "object.replicas > 1", DEPLOYMENTS, CONFIG_MAPS) == {
        "spec.validations[0].expression": "\n".join(
            f"{kind}: ERROR: <input>:1:7: undefined field 'replicas'\n | object.replicas > 1\n | ......^\n"
            for kind in ("/v1, Kind=ConfigMap", "apps/v1, Kind=Deployment")
        )
    }
    assert warnings(kube, "object.spec.replicas > 1 && object.metadata.namespace != ''", DEPLOYMENTS) == {}


@pytest.mark.parametrize("matched", [("*", "v1", "deployments"), ("apps", "v1", "*"), ("acme.example", "v1", "none")])
def test_wildcards_and_unknown_kinds_are_not_checked(kube, matched):
    assert warnings(kube, "object.replicas > 1", matched) == {}


def test_custom_resources_parameters_and_variables_have_types(kube):
    kube.apply(WIDGETS)
    spec = {
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "variables": [{"name": "most", "expression": "params.data[object.metadata.labels['a']]"}],
    }
    [warning] = warnings(kube, "object.size < variables.most", ("acme.example", "v1", "widgets"), **spec).values()
    assert "found no matching overload for '_<_' applied to '(int, string)'" in warning
