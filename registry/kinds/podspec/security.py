"""Security contexts, and the host's namespaces."""

import re

from ...helpers.containers import containers_with_paths
from ...meta.field import Errors, FieldError, Path, duplicate, forbidden, invalid, required
from ...meta.objects import Object, dig
from ...meta.rules import in_range, one_of
from ...schema.go_structs import go_struct
from ...versions.features import Features
from .fields import Rule, among, list_of, validate_fields
from .operating_system import validate_windows_options
from .profiles import validate_app_armor, validate_seccomp

_SEGMENT = "[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_SYSCTL = rf"^({_SEGMENT}[\./])*{_SEGMENT}$"
_HOST_SYSCTLS = {
    "hostNetwork": re.compile(r"net\..*", re.DOTALL),
    "hostIPC": re.compile(r"fs\.mqueue\..*|kernel\.(sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)", re.DOTALL),
}
_SWAP_SEPARATORS = str.maketrans("./", "/.")


def validate_id(number: int, path: Path) -> list[FieldError]:
    """Of a user or a group."""
    return in_range(number, path, 0, 2**31 - 1)


_RUN_AS: dict[str, Rule] = {"runAsUser": validate_id, "runAsGroup": validate_id}
_POD_IDS: dict[str, Rule] = {"fsGroup": validate_id, **_RUN_AS, "supplementalGroups": list_of(validate_id)}
_PLATFORM: dict[str, Rule] = {"windowsOptions": validate_windows_options, "appArmorProfile": validate_app_armor}
_POD_POLICIES: dict[str, Rule] = {
    "fsGroupChangePolicy": among("Always", "OnRootMismatch"),
    "seccompProfile": validate_seccomp,
    **_PLATFORM,
    "supplementalGroupsPolicy": among("Merge", "Strict"),
}


def validate_container_security(context: Object, path: Path, spec: Object) -> Errors:
    yield from validate_fields(context, path, _RUN_AS)
    yield from one_of(context.get("procMount"), path / "procMount", ("Default", "Unmasked"))
    if context.get("procMount") == "Unmasked" and spec.get("hostUsers", True):
        yield invalid(path / "procMount", "Unmasked", "`hostUsers` must be false to use `Unmasked`")
    if "seccompProfile" in context:
        yield from validate_seccomp(context["seccompProfile"], path / "seccompProfile")
    if context.get("allowPrivilegeEscalation") is False:
        conflicts = ["`privileged` to true"] if context.get("privileged") else []
        conflicts += ["`capabilities.Add` CAP_SYS_ADMIN"] * (dig(context, "capabilities", "add") or []).count(
            "CAP_SYS_ADMIN"
        )
        for conflict in conflicts:
            why = f"cannot set `allowPrivilegeEscalation` to false and {conflict}"
            yield invalid(path, go_struct("core.v1.SecurityContext", context), why)
    yield from validate_fields(context, path, _PLATFORM)


def validate_pod_security(spec: Object, path: Path, old_spec: Object | None) -> Errors:
    """`path` is that of the pod's `securityContext`."""
    context = spec["securityContext"]
    yield from validate_fields(context, path, _POD_IDS)
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        yield invalid(path / "shareProcessNamespace", True, "ShareProcessNamespace and HostPID cannot both be enabled")
    if not context:
        return
    yield from _validate_sysctls(context.get("sysctls", []), path / "sysctls", spec)
    yield from validate_fields(context, path, _POD_POLICIES)
    # MountOption's feature is off, but is let through wherever the field is already in use.
    in_use = dig(old_spec, "securityContext", "seLinuxChangePolicy")
    policies = ("MountOption", "Recursive") if in_use else ("Recursive",)
    yield from one_of(context.get("seLinuxChangePolicy"), path / "seLinuxChangePolicy", policies)


def _validate_sysctls(sysctls: list[Object], path: Path, spec: Object) -> Errors:
    seen = set()
    for index, sysctl in enumerate(sysctls):
        name, at = sysctl["name"], path[index] / "name"
        if not name:
            yield required(at)
        elif len(name) > 253 or not re.fullmatch(_SYSCTL, name):
            yield invalid(at, name, f"must have at most 253 characters and match regex {_SYSCTL}")
        elif name in seen:
            yield duplicate(at, name)
        seen.add(name)
        dotted = name.translate(_SWAP_SEPARATORS) if "/" in name.partition(".")[0] else name
        for field, namespaced in _HOST_SYSCTLS.items():
            if spec.get(field) and namespaced.fullmatch(dotted.partition("*")[0]):
                yield invalid(at, name, f"may not be specified when '{field}' is true")


def validate_user_namespace(spec: Object, path: Path, features: Features) -> Errors:
    """For a pod whose `hostUsers` is false."""
    why = "when `hostUsers` is false"
    for field, spelling in (("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")):
        if spec.get(field):
            yield forbidden(path / spelling, why)
    for container, at in containers_with_paths(spec, path) if features.since("1.34") else ():
        if container.get("volumeDevices"):
            yield forbidden(at / "volumeDevices", why)
