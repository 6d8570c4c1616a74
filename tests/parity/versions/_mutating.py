"""Builders for scenarios on mutating policies."""

import itertools

from ..suites._extensions import match, own_namespace, prepare

GROUP = "/apis/admissionregistration.k8s.io"
_serial = itertools.count()


def applying(expression):
    return {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}


def patching(*operations):
    """Each operation is the fields of a JSONPatch."""
    expression = "[" + ", ".join(f"JSONPatch{{{fields}}}" for fields in operations) + "]"
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}


def setting(key, expression):
    """Sets a key of a ConfigMap."""
    return applying(f"Object{{data: {{'{key}': {expression}}}}}")


def policy(api, *mutations, resources=None, name="policy", **spec):
    constraints = {"resourceRules": resources or [match()], "namespaceSelector": own_namespace(api)}
    return {
        "metadata": {"name": f"{api.id}-{name}"},
        "spec": {"matchConstraints": constraints, "mutations": mutations, "reinvocationPolicy": "Never", **spec},
    }


def binding(api, name="policy", **spec):
    return {"metadata": {"name": f"{api.id}-{name}"}, "spec": {"policyName": f"{api.id}-{name}", **spec}}


def enforce(api, *objects, version="v1"):
    """Create policies and bindings, and wait until they are in force: until a last one changes a probe."""
    name = f"sentinel-{next(_serial)}"
    marking = patching(f"op: 'add', path: '/metadata/annotations', value: {{'seen': '{name}'}}")
    sentinel = policy(api, marking, resources=[match("limitranges", "CREATE")], name=name)
    sentinel["spec"]["matchConstraints"]["objectSelector"] = {"matchLabels": {"sentinel": name}}
    for body in (*objects, sentinel, binding(api, name)):
        plural = "mutatingadmissionpolicybindings" if "policyName" in body["spec"] else "mutatingadmissionpolicies"
        prepare(api, f"{GROUP}/{version}/{plural}", body)
    probe = {"metadata": {"name": "probe", "labels": {"sentinel": name}}}
    path = "/api/v1/namespaces/{ns}/limitranges"
    api.until(lambda: "annotations" in api.post(path, probe, dryRun="All")["metadata"], 60)


def try_each(api, path, body, *mutations, resources=None, **spec):
    """Send the object once for each mutation, with a label that only that one's policy selects."""
    objects = []
    for number, mutation in enumerate(mutations):
        selector = {"objectSelector": {"matchLabels": {"case": f"n{number}"}}}
        objects += [
            policy(api, mutation, resources=resources, name=f"n{number}", **spec),
            binding(api, f"n{number}", matchResources=selector),
        ]
    enforce(api, *objects)
    for number in range(len(mutations)):
        labelled = body | {"metadata": body["metadata"] | {"labels": {"case": f"n{number}"}}}
        api.until(lambda labelled=labelled: api.post(path, labelled, dryRun="All").code != 503, 60)
        api.post(path, labelled, dryRun="All")
