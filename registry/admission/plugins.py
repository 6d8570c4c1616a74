"""The admission plugins by name, in the order that they run."""

import importlib

from ..catalog.settings import SettingError, Settings
from ..gocompat.text import aggregate, plain, quote
from .plugin import Plugin

_ON, _OFF = True, False
# Each name has its module, relative to this package, and there a class of that name.
_PLUGINS = {
    "NamespaceAutoProvision": (".optional.namespaces", _OFF),
    "NamespaceLifecycle": (".namespace_lifecycle", _ON),
    "NamespaceExists": (".optional.namespaces", _OFF),
    "LimitPodHardAntiAffinityTopology": (".optional.denials", _OFF),
    "LimitRanger": (".limit_ranger", _ON),
    "ServiceAccount": (".service_account", _ON),
    "TaintNodesByCondition": (".taint_nodes", _ON),
    "AlwaysPullImages": (".optional.always_pull_images", _OFF),
    "PodSecurity": (".pod_security.plugin", _ON),
    "PodNodeSelector": (".optional.pod_node_selector", _OFF),
    "Priority": (".priority", _ON),
    "DefaultTolerationSeconds": (".default_toleration_seconds", _ON),
    "ExtendedResourceToleration": (".optional.extended_resource_toleration", _OFF),
    "DefaultStorageClass": (".default_classes", _ON),
    "StorageObjectInUseProtection": (".storage_protection", _ON),
    "OwnerReferencesPermissionEnforcement": (".optional.owner_references", _OFF),
    "PersistentVolumeClaimResize": (".claim_resize", _ON),
    "RuntimeClass": (".runtime_class", _ON),
    "CertificateApproval": (".certificates", _ON),
    "CertificateSigning": (".certificates", _ON),
    "CertificateSubjectRestriction": (".certificates", _ON),
    "DefaultIngressClass": (".default_classes", _ON),
    "DenyServiceExternalIPs": (".optional.denials", _OFF),
    "PodTopologyLabels": (".topology_labels", _ON),
    "NodeDeclaredFeatureValidator": (".node_fit", _ON),
    "PodResizeValidator": (".node_fit", _ON),
    "MutatingAdmissionPolicy": (".policies.plugin", _ON),
    "GatekeeperMutation": ("..gatekeeper.plugin", _ON),
    "PythonHooks": (".hooks", _ON),
    "MutatingAdmissionWebhook": (".webhooks.plugin", _ON),
    "ValidatingAdmissionPolicy": (".policies.plugin", _ON),
    "GatekeeperValidation": ("..gatekeeper.validation", _ON),
    "ValidatingAdmissionWebhook": (".webhooks.plugin", _ON),
    "ObjectLimit": (".object_limit", _ON),
    "ResourceQuota": (".resource_quota", _ON),
    "AlwaysDeny": (".optional.denials", _OFF),
}
# These do nothing on the real server either, all but the first because their feature gates are off.
_IDLE = ("AlwaysAdmit", "ClusterTrustBundleAttest", "JobValidation", "PodGroupProtection", "PodGroupWorkloadExists")
_NOT_IMPLEMENTED = ("EventRateLimit", "ImagePolicyWebhook", "NodeRestriction", "PodTolerationRestriction")


def enabled_plugins(settings: Settings) -> list[str]:
    enabled, disabled = settings.enable_admission_plugins, settings.disable_admission_plugins
    faults = [
        f"{flag}-admission-plugins plugin {quote(name)} is unknown"
        for flag, names in (("enable", enabled), ("disable", disabled))
        for name in names
        if name not in (*_PLUGINS, *_IDLE, *_NOT_IMPLEMENTED)
    ]
    if both := sorted({*enabled} & {*disabled}):
        faults.append(f"{plain(both)} in enable-admission-plugins and disable-admission-plugins overlapped")
    faults += (
        f"kubesim does not implement the admission plugin {name}" for name in enabled if name in _NOT_IMPLEMENTED
    )
    if faults:
        raise SettingError(aggregate(faults))
    return [name for name, (_, is_on) in _PLUGINS.items() if name in enabled or (is_on and name not in disabled)]


def load_plugin(name: str) -> type[Plugin]:
    plugin: type[Plugin] = getattr(importlib.import_module(_PLUGINS[name][0], __package__), name)
    return plugin
