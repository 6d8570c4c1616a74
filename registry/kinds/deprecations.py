"""The warning that comes with every answer about a deprecated kind."""

from ..versions.features import Features

_KINDS = {
    ("v1", "ComponentStatus"): "v1 ComponentStatus is deprecated in v1.19+",
    ("v1", "Endpoints"): "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice",
}
# The minor version that deprecates each, three before its removal, and the successor that the warning names.
_GROUP_VERSIONS = {
    "admissionregistration.k8s.io/v1alpha1": (35, ""),
    "autoscaling/v2beta1": (22, "autoscaling/v2"),
    "autoscaling/v2beta2": (23, "autoscaling/v2"),
    "networking.k8s.io/v1beta1": (34, ""),
    "resource.k8s.io/v1beta1": (35, ""),
    "resource.k8s.io/v1beta2": (36, ""),
    "storage.k8s.io/v1beta1": (34, "storage.k8s.io/v1"),
}


def deprecation_warning(api_version: str, kind: str, features: Features) -> str:
    since, successor = _GROUP_VERSIONS.get(api_version, (0, ""))
    if not since or features.minor < since:
        return _KINDS.get((api_version, kind), "")
    advice = f"; use {successor} {kind}" if successor else ""
    return f"{api_version} {kind} is deprecated in v1.{since}+, unavailable in v1.{since + 3}+{advice}"
