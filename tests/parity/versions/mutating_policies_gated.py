"""MutatingAdmissionPolicy in the oldest version, where it needs its gate and its alpha version."""

from ..scenarios import Choices
from ..suites._extensions import CONFIG_MAPS, config_map
from ._mutating import GROUP, binding, enforce, policy, setting

CLUSTER = Choices("1.33", "MutatingAdmissionPolicy=true", "admissionregistration.k8s.io/v1alpha1=true")


def a_policy_mutates(api):
    enforce(api, policy(api, setting("a", "'b'")), binding(api), version="v1alpha1")
    api.note("data", api.post(CONFIG_MAPS, config_map())["data"])


def list_functions_are_not_offered_yet(api):
    for text in ("['a'].sort()[0]", "['a'].sortBy(s, s)[0]"):
        api.post(f"{GROUP}/v1alpha1/mutatingadmissionpolicies", policy(api, setting("a", text)))
