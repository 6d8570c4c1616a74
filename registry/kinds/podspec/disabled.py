"""The fields of a pod spec that belong to feature gates."""

from ...helpers.containers import CONTAINER_LISTS, all_containers, is_sidecar
from ...meta.objects import Object
from ...rest.gated_fields import GatedFields, drop_gated_fields, in_use, may_have_disabled_fields
from ...versions.features import Features

CONTAINERS = "spec." + "|".join(CONTAINER_LISTS)

_FIELDS: GatedFields = {
    "ClusterTrustBundleProjection": ("spec.volumes.projected.sources.clusterTrustBundle",),
    "ContainerRestartRules": (f"{CONTAINERS}.restartPolicyRules",),
    "DynamicResourceAllocation": ("spec.resourceClaims", f"{CONTAINERS}.resources.claims"),
    "EnvFiles": (f"{CONTAINERS}.env.valueFrom.fileKeyRef",),
    "GenericWorkload": ("spec.workloadRef|schedulingGroup",),
    "HostnameOverride": ("spec.hostnameOverride",),
    "PodCertificateRequest": ("spec.volumes.projected.sources.podCertificate",),
    "PodLevelResources": ("spec.resources",),
}
_STOP_SIGNALS, _IMAGE_VOLUMES = f"{CONTAINERS}.lifecycle.stopSignal", "spec.volumes.image"
# With those that take more than themselves with them.
_ALL_FIELDS: GatedFields = {
    **_FIELDS,
    "ContainerRestartRules": (f"{CONTAINERS}.restartPolicy|restartPolicyRules",),
    "ContainerStopSignals": (_STOP_SIGNALS,),
    "ImageVolume": (_IMAGE_VOLUMES,),
}


def drop_disabled_fields(pod: Object, old: Object | None, features: Features) -> None:
    """From a Pod or a pod template."""
    if not may_have_disabled_fields(_ALL_FIELDS, features, pod):
        return
    spec = pod["spec"]
    drop_gated_fields(_FIELDS, features, pod, old)
    if features.since("1.34") and not features.on("ContainerRestartRules") and not (old and _restarting(old["spec"])):
        for container in _restarting(spec):
            del container["restartPolicy"]
    if not features.on("ContainerStopSignals") and not in_use(old, _STOP_SIGNALS):
        _drop_stop_signals(spec)
    if not features.on("ImageVolume") and not in_use(old, _IMAGE_VOLUMES):
        _drop_image_volumes(spec)


def _restarting(spec: Object) -> list[Object]:
    """The containers with a restart policy of their own, apart from sidecars."""
    return [
        container
        for field in CONTAINER_LISTS
        for container in spec.get(field) or ()
        if "restartPolicy" in container and (field != "initContainers" or not is_sidecar(container))
    ]


def _drop_stop_signals(spec: Object) -> None:
    for container in all_containers(spec):
        lifecycle = container.get("lifecycle")
        if lifecycle and lifecycle.pop("stopSignal", None) is not None and not lifecycle:
            del container["lifecycle"]


def _drop_image_volumes(spec: Object) -> None:
    if images := {volume["name"] for volume in spec.get("volumes", ()) if "image" in volume}:
        spec["volumes"] = [volume for volume in spec["volumes"] if "image" not in volume]
        for container in all_containers(spec):
            container["volumeMounts"] = [
                mount for mount in container.get("volumeMounts", ()) if mount["name"] not in images
            ]
