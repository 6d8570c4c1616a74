"""Defaults of the pod spec, and those that only Pods get."""

from functools import lru_cache
from typing import Any

from ...helpers.containers import STATUS_LISTS, all_containers
from ...helpers.pod_resources import container_totals, is_pod_level_resource
from ...helpers.resource_names import is_huge_pages
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...rest.strategy import set_defaults
from ...versions.features import Features
from .claim_spec import default_claim_spec
from .images import default_pull_policy

PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
HOOKS = ("postStart", "preStop")

_FILES = {"defaultMode": 0o644}
SOURCE_DEFAULTS: dict[str, Object] = {
    "hostPath": {"type": ""},
    "secret": _FILES,
    "configMap": _FILES,
    "downwardAPI": _FILES,
    "projected": _FILES,
    "iscsi": {"iscsiInterface": "default"},
    "rbd": {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"},
    "azureDisk": {"cachingMode": "ReadWrite", "fsType": "ext4", "readOnly": False, "kind": "Shared"},
    "scaleIO": {"storageMode": "ThinProvisioned", "fsType": "xfs"},
}
_RETIRED_ANNOTATIONS = frozenset(
    f"pod.{stage}.kubernetes.io/{name}"
    for stage in ("alpha", "beta")
    for name in ("init-containers", "init-container-statuses")
)


def default_template(template: Object, features: Features) -> None:
    if annotations := template["metadata"].get("annotations"):
        for key in _RETIRED_ANNOTATIONS.intersection(annotations):
            del annotations[key]
    spec = template["spec"]
    set_defaults(
        spec,
        dnsPolicy="ClusterFirst",
        restartPolicy="Always",
        securityContext={},
        terminationGracePeriodSeconds=30,
        schedulerName="default-scheduler",
    )
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    for volume in spec.get("volumes") or ():
        _default_volume(volume)
        if (image := volume.get("image")) is not None and features.on("ImageVolume"):
            set_defaults(image, pullPolicy=default_pull_policy(image.get("reference", "")))
    for container in all_containers(spec):
        _default_container(container)
    if "overhead" in spec or "resources" in spec:
        round_amounts(spec.get("overhead"))
        _round_resources(spec)


def default_pod(pod: Object, features: Features) -> None:
    default_template(pod, features)
    spec = pod["spec"]
    for container in (*(spec.get("containers") or ()), *spec.get("initContainers", ())):
        resources = container.get("resources")
        if resources and resources.get("limits"):
            resources["requests"] = resources["limits"] | resources.get("requests", {})
        if spec.get("hostNetwork"):
            for port in container.get("ports", ()):
                if port["containerPort"]:
                    port.setdefault("hostPort", port["containerPort"])
    if spec.get("resources") and features.on("PodLevelResources"):
        _default_pod_resources(pod, spec["resources"])
    set_defaults(spec, enableServiceLinks=True)
    if spec["terminationGracePeriodSeconds"] < 0:
        spec["terminationGracePeriodSeconds"] = 1
    if status := pod.get("status"):
        _default_status(status)


def default_volume_sources(holder: Object) -> None:
    """For a pod's volume, or the spec of a PersistentVolume."""
    for name in SOURCE_DEFAULTS.keys() & holder.keys():
        set_defaults(holder[name], **SOURCE_DEFAULTS[name])


def round_amounts(amounts: dict[str, str] | None) -> None:
    """A resource list holds nothing finer than thousandths."""
    if amounts:
        for name, amount in amounts.items():
            if not amount.endswith(("m", "i")) or "." in amount:  # or else it is whole thousandths
                amounts[name] = _rounded(amount)


@lru_cache(maxsize=1024)
def _rounded(amount: str) -> str:
    return str(Quantity.parse(amount).round_up_to_milli())


def _round_resources(holder: Object) -> None:
    if resources := holder.get("resources"):
        round_amounts(resources.get("limits"))
        round_amounts(resources.get("requests"))


def _default_volume(volume: Object) -> None:
    if volume.keys() <= {"name"}:
        volume["emptyDir"] = {}
    default_volume_sources(volume)
    sources = (volume["projected"].get("sources") or ()) if "projected" in volume else ()
    for source in (volume, *sources):
        if "downwardAPI" in source:
            for item in source["downwardAPI"].get("items") or ():
                _fill(item.get("fieldRef"), apiVersion="v1")
        if "serviceAccountToken" in source:
            set_defaults(source["serviceAccountToken"], expirationSeconds=3600)
    if "ephemeral" in volume and (claim := volume["ephemeral"].get("volumeClaimTemplate")):
        default_claim_spec(claim["spec"])


def _default_container(container: Object) -> None:
    if "imagePullPolicy" not in container:
        container["imagePullPolicy"] = default_pull_policy(container.get("image", ""))
    set_defaults(container, terminationMessagePath="/dev/termination-log", terminationMessagePolicy="File")
    for port in container.get("ports", ()):
        port.setdefault("protocol", "TCP")
    for variable in container.get("env", ()):
        if source := variable.get("valueFrom"):
            _fill(source.get("fieldRef"), apiVersion="v1")
            _fill(source.get("fileKeyRef"), optional=False)
    _round_resources(container)
    for name in PROBES:
        if (probe := container.get(name)) is not None:
            set_defaults(probe, timeoutSeconds=1, periodSeconds=10, successThreshold=1, failureThreshold=3)
            _default_handler(probe)
    if lifecycle := container.get("lifecycle"):
        for name in HOOKS:
            _default_handler(lifecycle.get(name) or {})


def _default_handler(handler: Object) -> None:
    _fill(handler.get("httpGet"), path="/", scheme="HTTP")
    if "grpc" in handler:
        set_defaults(handler["grpc"], service="")


def _fill(target: Object | None, **defaults: Any) -> None:
    if target is not None:
        set_defaults(target, **defaults)


def _default_pod_resources(pod: Object, resources: Object) -> None:
    """What the pod's own resources leave out comes from its containers, or else from its limits."""
    requests, limits = resources.get("requests", {}), resources.get("limits", {})
    if requests or limits:
        totals = container_totals(pod, "limits").items()
        pages = {name: str(total) for name, total in totals if is_huge_pages(name) and name not in requests}
        limits = pages | limits
    if limits:
        totals = container_totals(pod, "requests").items()
        needed = {name: str(total) for name, total in totals if name in ("cpu", "memory")}
        allowed = {name: amount for name, amount in limits.items() if is_pod_level_resource(name)}
        resources |= {"limits": limits, "requests": allowed | needed | requests}


def _default_status(status: Object) -> None:
    # Where the two fields disagree, the older one wins.
    address, addresses = status.get("podIP"), status.get("podIPs")
    if address and (not addresses or addresses[0]["ip"] != address):
        status["podIPs"] = [{"ip": address}]
    elif addresses and addresses[0]["ip"]:
        status["podIP"] = addresses[0]["ip"]
    for field in STATUS_LISTS:
        for report in status.get(field, ()):
            round_amounts(report.get("allocatedResources"))
            _round_resources(report)
