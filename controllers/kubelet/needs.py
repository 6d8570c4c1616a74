"""What keeps a pod's volumes from being mounted, or a container from being made. Every pod is asked, so no disk."""

from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from ..pods import used_volumes
from .environment import environment_of, sub_path
from .sources import SOURCES, Lack, Source, name_in, projections_of, reference_in

__all__ = ["ROOT_CA", "SOURCES", "Lack", "environment_lack", "reads_environment", "volume_lack"]

ROOT_CA = "kube-root-ca.crt"  # every pod mounts it, and pods run even where its publisher is switched off


def volume_lack(informer: InformerFactory, pod: Object) -> Lack | None:
    try:
        for volume in used_volumes(pod):
            for projection in projections_of(volume):
                if (found := reference_in(projection)) and name_in(found[1]) != ROOT_CA:
                    source = Source(informer, pod, *found, volume["name"])
                    for item in source.reference.get("items", ()):
                        source.has(item["key"])
    except Lack as lack:
        return lack
    return None


def reads_environment(container: Object) -> bool:
    """Whether `environment_lack` has anything to look at."""
    mounts = container.get("volumeMounts", ())
    return "env" in container or "envFrom" in container or any("subPathExpr" in mount for mount in mounts)


def environment_lack(informer: InformerFactory, pod: Object, container: Object) -> Lack | None:
    """The pod has its addresses by now, since a `subPathExpr` may use them."""
    try:
        for entry in container.get("envFrom", ()):
            if found := reference_in(entry, "Ref"):
                Source(informer, pod, *found)
        for variable in container.get("env", ()):
            if found := reference_in(variable.get("valueFrom", {}), "KeyRef"):
                Source(informer, pod, *found).has(found[1]["key"])
        for mount in container.get("volumeMounts", ()):
            if "subPathExpr" in mount:
                sub_path(mount, environment_of(informer, pod, container))
    except Lack as lack:
        return lack
    return None
