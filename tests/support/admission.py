"""Webhook configurations and policies that apply to one test's namespace."""

from contextlib import contextmanager

ADMISSION = "/apis/admissionregistration.k8s.io/v1"
POLICIES, BINDINGS = f"{ADMISSION}/validatingadmissionpolicies", f"{ADMISSION}/validatingadmissionpolicybindings"
CONFIG_MAPS = "/api/v1/namespaces/{ns}/configmaps"


def config_map(name="one", **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def rule(resource="configmaps", *operations, group="", version="*"):
    return {
        "apiGroups": [group],
        "apiVersions": [version],
        "resources": [resource],
        "operations": [*operations] or ["*"],
    }


def own_namespace(api):
    return {"matchLabels": {"kubernetes.io/metadata.name": api.ns}}


def hook(api, client_config, name="hook", **settings):
    return {
        "name": f"{name}.example.com",
        "clientConfig": client_config,
        "rules": [rule()],
        "namespaceSelector": own_namespace(api),
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    } | settings


def policy(api, *validations, **spec):
    checks = [{"expression": check} if isinstance(check, str) else check for check in validations]
    match = {"resourceRules": [rule()], "namespaceSelector": own_namespace(api)}
    return {"metadata": {"name": api.ns}, "spec": {"matchConstraints": match, "validations": checks} | spec}


def binding(api, *actions, **spec):
    return {
        "metadata": {"name": api.ns},
        "spec": {"policyName": api.ns, "validationActions": [*actions] or ["Deny"]} | spec,
    }


@contextmanager
def installed(api, path, obj):
    """For an object that belongs to no namespace, and so would outlive the test."""
    api.post(path, obj).ok()
    try:
        yield
    finally:
        api.delete(f"{path}/{obj['metadata']['name']}").ok()


def registered(api, kind, *hooks):
    return installed(api, f"{ADMISSION}/{kind}webhookconfigurations", {"metadata": {"name": api.ns}, "webhooks": hooks})


@contextmanager
def enforced(api, checked, bound=None):
    with installed(api, POLICIES, checked), installed(api, BINDINGS, bound or binding(api)):
        yield
