"""The order of a check: whatever defines, judges or supplies an object comes before it, wherever it stands."""

from collections import defaultdict
from enum import IntEnum, auto

from ...manifests.places import Manifest
from ...registry.meta.objects import Object, dig, split_api_version
from .pod_templates import template_path


class Stage(IntEnum):
    """The controllers come to rest after each."""

    DEFINITIONS = auto()
    HOMES_OF_PARAMETERS = auto()
    PARAMETERS = auto()  # what a policy cannot work without, and so does not judge
    POLICIES = auto()
    NAMESPACES = auto()
    LIMITS = auto()
    EARLY_HOOK_SUPPLIES = auto()
    EARLY_HOOKS = auto()
    SUPPLIES = auto()
    WORKLOADS = auto()
    WEBHOOKS = auto()  # once their pods can answer
    CUSTOM_RESOURCES = auto()
    LATE_HOOK_SUPPLIES = auto()
    LATE_HOOKS = auto()


_BY_KIND = {
    "CustomResourceDefinition": Stage.DEFINITIONS,
    "ConstraintTemplate": Stage.DEFINITIONS,
    "Namespace": Stage.NAMESPACES,
    **dict.fromkeys(("LimitRange", "ResourceQuota", "Node"), Stage.LIMITS),
    **dict.fromkeys(("PriorityClass", "RuntimeClass", "StorageClass", "IngressClass"), Stage.LIMITS),
}


def in_stages(manifests: list[Manifest], namespace: str, *, has_programs: bool) -> list[tuple[Stage, list[Manifest]]]:
    objects = [manifest.obj for manifest in manifests]
    parameters = {id(obj): obj for obj in _parameters(objects)}
    homes = {str(dig(obj, "metadata", "namespace") or namespace) for obj in parameters.values()}
    custom_kinds = [dig(obj, "spec", "names", "kind") for obj in objects if obj["kind"] == "CustomResourceDefinition"]
    stages = defaultdict(list)
    for manifest in manifests:
        obj = manifest.obj
        if id(obj) in parameters:
            stage = Stage.PARAMETERS
        elif obj["kind"] == "Namespace" and str(dig(obj, "metadata", "name")) in homes:
            stage = Stage.HOMES_OF_PARAMETERS
        elif has_programs and obj["kind"].endswith("WebhookConfiguration"):
            stage = Stage.WEBHOOKS
        else:
            stage = _stage_of(obj, is_custom=obj["kind"] in custom_kinds)
        stages[stage].append(manifest)
    return sorted(stages.items())


def _stage_of(obj: Object, *, is_custom: bool) -> Stage:
    group, makes_pods = _group_of(obj), template_path(obj) is not None
    if group == "admissionregistration.k8s.io" or group.endswith(".gatekeeper.sh"):
        return _BY_KIND.get(obj["kind"], Stage.POLICIES)
    if obj["kind"] in _BY_KIND:
        return _BY_KIND[obj["kind"]]
    if "pre-install" in hooks_of(obj):
        return Stage.EARLY_HOOKS if makes_pods else Stage.EARLY_HOOK_SUPPLIES
    if hooks_of(obj):
        return Stage.LATE_HOOKS if makes_pods else Stage.LATE_HOOK_SUPPLIES
    return Stage.WORKLOADS if makes_pods else Stage.CUSTOM_RESOURCES if is_custom else Stage.SUPPLIES


def _parameters(objects: list[Object]) -> list[Object]:
    """Gatekeeper's Config, and the objects that the bindings of admission policies may refer to."""
    kinds = {
        str(dig(obj, "metadata", "name")): dig(obj, "spec", "paramKind", "kind") for obj in objects if _is_policy(obj)
    }
    references = [
        (kinds.get(str(dig(obj, "spec", "policyName"))), dig(obj, "spec", "paramRef", "name"))
        for obj in objects
        if obj["kind"].endswith("AdmissionPolicyBinding")
    ]
    return [
        obj
        for obj in objects
        if _group_of(obj) == "config.gatekeeper.sh"
        or any(kind == obj["kind"] and name in (None, dig(obj, "metadata", "name")) for kind, name in references)
    ]


def _is_policy(obj: Object) -> bool:
    return bool(obj["kind"].endswith("AdmissionPolicy"))


def _group_of(obj: Object) -> str:
    return split_api_version(obj["apiVersion"])[0]


def hooks_of(obj: Object) -> list[str]:
    """The moments at which Helm makes the object, if it is a hook."""
    return str(dig(obj, "metadata", "annotations", "helm.sh/hook") or "").replace(",", " ").split()
