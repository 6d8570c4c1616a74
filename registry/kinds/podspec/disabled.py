"""The fields of features that are off in 1.34. They are dropped without a word, as on the real server."""

from ...helpers.containers import CONTAINER_LISTS, all_containers, is_sidecar
from ...meta.objects import Object, dig
from ...rest.strategy import drop


def drop_disabled_fields(pod: Object) -> None:
    """From a Pod or a pod template."""
    spec = pod["spec"]
    spec.pop("hostnameOverride", None)
    for field in CONTAINER_LISTS:
        for container in spec.get(field) or ():
            _drop_from_container(container)
            if field != "initContainers" or not is_sidecar(container):
                container.pop("restartPolicy", None)
    for volume in spec.get("volumes", ()):
        for source in dig(volume, "projected", "sources") or ():
            drop(source, "clusterTrustBundle", "podCertificate")
    if images := {volume["name"] for volume in spec.get("volumes", ()) if "image" in volume}:
        spec["volumes"] = [volume for volume in spec["volumes"] if "image" not in volume]
        for container in all_containers(spec):
            container["volumeMounts"] = [
                mount for mount in container.get("volumeMounts", ()) if mount["name"] not in images
            ]


def _drop_from_container(container: Object) -> None:
    container.pop("restartPolicyRules", None)
    for variable in container.get("env", ()):
        if "valueFrom" in variable:
            variable["valueFrom"].pop("fileKeyRef", None)
    lifecycle = container.get("lifecycle")
    if lifecycle and lifecycle.pop("stopSignal", None) is not None and not lifecycle:
        del container["lifecycle"]
