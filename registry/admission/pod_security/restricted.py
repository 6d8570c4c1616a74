"""The checks that the restricted level adds."""

from ...meta.objects import dig
from . import baseline
from .subject import Subject, Violations, context, named, using

_SAFE_VOLUMES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
}


def _is_windows(pod: Subject) -> bool:
    """Since 1.25 such a pod is spared the checks of what only Linux has."""
    return pod.minor >= 25 and dig(pod.spec, "os", "name") == "windows"


def privilege_escalation(pod: Subject) -> Violations:
    names = [found["name"] for found in pod.containers if context(found, "allowPrivilegeEscalation") is not False]
    if names and not _is_windows(pod):
        detail = f"{named('container', names)} must set securityContext.allowPrivilegeEscalation=false"
        yield "allowPrivilegeEscalation != false", detail


def capabilities(pod: Subject) -> Violations:
    keeping = [found["name"] for found in pod.containers if "ALL" not in (context(found, "capabilities.drop") or ())]
    details = [f'{named("container", keeping)} must set securityContext.capabilities.drop=["ALL"]'] if keeping else []
    details += baseline.added_capabilities(pod, {"NET_BIND_SERVICE"})
    if details and not _is_windows(pod):
        yield "unrestricted capabilities", "; ".join(details)


def volume_types(pod: Subject) -> Violations:
    sources = {
        volume["name"]: next((key for key, value in volume.items() if isinstance(value, dict)), "unknown")
        for volume in pod.volumes
    }
    if unsafe := {name: source for name, source in sources.items() if source not in _SAFE_VOLUMES}:
        yield (
            "restricted volume types",
            using("volume", unsafe, named("restricted volume type", sorted({*unsafe.values()}))),
        )


def non_root(pod: Subject) -> Violations:
    reason = "runAsNonRoot != true"
    if pod.is_spared_for_user_namespace:
        return
    if offence := pod.setting("runAsNonRoot", lambda value: not value):
        yield reason, f"{offence.who} must not set securityContext.runAsNonRoot=false"
    elif names := pod.leaving_unset("runAsNonRoot"):
        yield reason, f"pod or {named('container', names)} must set securityContext.runAsNonRoot=true"


def root_user(pod: Subject) -> Violations:
    if not pod.is_spared_for_user_namespace and (offence := pod.setting("runAsUser", lambda user: user == 0)):
        yield "runAsUser=0", f"{offence.who} must not set runAsUser=0"


def seccomp(pod: Subject) -> Violations:
    if _is_windows(pod):
        return
    if unconfined := list(baseline.seccomp(pod)):
        yield from unconfined
    elif names := pod.leaving_unset("seccompProfile"):
        demand = 'must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"'
        yield "seccompProfile", f"pod or {named('container', names)} {demand}"
