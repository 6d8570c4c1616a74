"""Which built-in resources a cluster serves: those of stable versions, and those that --runtime-config adds."""

from collections.abc import Mapping

from ..meta.objects import Object
from ..schema.table import table_of
from ..versions.features import Features
from .settings import SettingError

# Versions that Kubernetes has dropped, each with the version that it is served like.
_REMOVED = {"autoscaling/v2beta2": "autoscaling/v2", "autoscaling/v2beta1": "autoscaling/v2"}
_DEVICES = ("deviceclasses", "resourceclaims", "resourceclaimtemplates", "resourceslices")
_MUTATING = ("mutatingadmissionpolicies", "mutatingadmissionpolicybindings")
# The resources that have rules here, by alpha or beta version. Each kind's strategy names that version too.
_BETAS: dict[str, tuple[str, ...]] = {
    "admissionregistration.k8s.io/v1beta1": _MUTATING,
    "admissionregistration.k8s.io/v1alpha1": _MUTATING,
    "networking.k8s.io/v1beta1": ("ipaddresses", "servicecidrs"),
    "resource.k8s.io/v1beta1": _DEVICES,
    "resource.k8s.io/v1beta2": _DEVICES,
    "storage.k8s.io/v1beta1": ("volumeattributesclasses",),
}


def served_entries(features: Features, switches: Mapping[str, bool]) -> dict[str, list[Object]]:
    """Discovery's entries, by group version."""
    table = table_of(features.version)
    served = {version: entries for version, entries in table.resources.items() if _is_stable(version)}
    optional = optional_entries(features.version) if switches else {}
    for version, wanted in switches.items():
        if version not in optional and wanted != (version in served):
            raise SettingError(f"runtime config: {version} cannot be switched; only {', '.join(optional)} can")
    return served | {version: entries for version, entries in optional.items() if switches.get(version)}


def _is_stable(version: str) -> bool:
    return "alpha" not in version and "beta" not in version


def optional_entries(kubernetes_version: str) -> dict[str, list[Object]]:
    table = table_of(kubernetes_version)
    optional = {
        version: table.resources[like]
        for version, like in _REMOVED.items()
        if table.kind_name(version, "HorizontalPodAutoscaler")
    }
    for version, plurals in _BETAS.items():
        listed = table.resources.get(version, ())
        if entries := [entry for entry in listed if entry["name"].partition("/")[0] in plurals]:
            optional[version] = entries
    return optional
