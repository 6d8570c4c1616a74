"""Gatekeeper's templates and constraints in a few words. Constraints are for ConfigMaps unless they say otherwise."""

import pytest

from kubesim import ApiError

TARGET = "admission.k8s.gatekeeper.sh"
DENIED = 'admission webhook "validation.gatekeeper.sh" denied the request: '
LABEL_SCHEMA = {"type": "object", "properties": {"label": {"type": "string", "default": "owner"}}}


def template(kind, schema=LABEL_SCHEMA, version="v1", **target):
    crd = {"names": {"kind": kind}} | ({"validation": {"openAPIV3Schema": schema}} if schema else {})
    return {
        "apiVersion": f"templates.gatekeeper.sh/{version}",
        "kind": "ConstraintTemplate",
        "metadata": {"name": kind.lower()},
        "spec": {"crd": {"spec": crd}, "targets": [{"target": TARGET, **target}]},
    }


def cel(expression, message="'no'", **source):
    validations = [{"expression": expression, "messageExpression": message}]
    return [{"engine": "K8sNativeValidation", "source": {"validations": validations, **source}}]


def rego_rule(body, **options):
    return template("Rule", rego=f'package rule\nviolation[{{"msg": msg}}] {{\n{body}\n}}', **options)


def constraint(name="owned", kind="Labelled", *, of="ConfigMap", match=None, **spec):
    spec = {"match": {"kinds": [{"kinds": [of]}], **(match or {})}, "parameters": {}} | spec
    return {"apiVersion": "constraints.gatekeeper.sh/v1beta1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def config_map(name="settings", **metadata):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata}}


def namespace(name, **labels):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}


def config(**spec):
    metadata = {"name": "config", "namespace": "gatekeeper-system"}
    settings = {"apiVersion": "config.gatekeeper.sh/v1alpha1", "kind": "Config", "metadata": metadata, "spec": spec}
    return [namespace("gatekeeper-system"), settings]


def denial(call, *arguments, code=403):
    """Gatekeeper's own part of the message."""
    with pytest.raises(ApiError) as raised:
        call(*arguments)
    assert (raised.value.code, raised.value.message[: len(DENIED)]) == (code, DENIED), raised.value.message
    return raised.value.message.removeprefix(DENIED)


HAS_LABEL = "variables.params.label in variables.anyObject.metadata.?labels.orValue({})"
LABELLED = template("Labelled", code=cel(HAS_LABEL, "'needs ' + variables.params.label"))
