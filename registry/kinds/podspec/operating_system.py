"""What only Windows pods have, and what a pod may not set once it names its operating system."""

import re
from collections.abc import Iterator

from ...gocompat.text import byte_length, plain
from ...helpers.containers import all_containers, containers_with_paths
from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, not_supported, required
from ...meta.objects import Object, dig
from .fields import forbid, in_format, struct

NOT_ON_WINDOWS = "cannot be set for a windows pod"

_HOST_PROCESS = ("securityContext", "windowsOptions", "hostProcess")
_LINUX_IN_POD = (
    *("securityContext.appArmorProfile", "securityContext.seLinuxOptions", "hostUsers", "hostPID", "hostIPC"),
    *("securityContext.seccompProfile", "securityContext.fsGroup", "securityContext.fsGroupChangePolicy"),
    *("securityContext.sysctls", "shareProcessNamespace", "securityContext.runAsUser", "securityContext.runAsGroup"),
    *("securityContext.supplementalGroups", "securityContext.supplementalGroupsPolicy"),
    "securityContext.seLinuxChangePolicy",
)
_LINUX_IN_CONTAINER = (
    *("appArmorProfile", "seLinuxOptions", "seccompProfile", "capabilities", "readOnlyRootFilesystem", "privileged"),
    *("allowPrivilegeEscalation", "procMount", "runAsUser", "runAsGroup"),
)
_NETBIOS_NAME = r'(?!\.)[^\\/:*?"<>|]{1,15}'
_DNS_NAME = r"((?!-)[a-zA-Z0-9-]{1,63}+(?<!-)(\.(?!\Z)|\Z))++"


def validate_os(spec: Object, path: Path) -> Errors:
    name = spec["os"]["name"]
    if name == "linux":
        for holder, at in (spec, path), *containers_with_paths(spec, path):
            why = "windows options cannot be set for a linux pod"
            yield from forbid(holder.get("securityContext", {}), at / "securityContext", ["windowsOptions"], why)
    elif name == "windows":
        for field in _LINUX_IN_POD:
            value = dig(spec, *field.split("."))
            if value is not None and (value or field != "securityContext.sysctls"):
                yield forbidden(path / field, NOT_ON_WINDOWS)
        for container, at in containers_with_paths(spec, path):
            yield from forbid(
                container.get("securityContext", {}), at / "securityContext", _LINUX_IN_CONTAINER, NOT_ON_WINDOWS
            )
    else:
        yield not_supported(path / "os", name, ("linux", "windows")) if name else required(path / "os" / "name")


def validate_host_process(spec: Object, path: Path) -> Errors:
    for_pod = dig(spec, *_HOST_PROCESS)
    choices = [dig(container, *_HOST_PROCESS) for container in all_containers(spec)]
    if for_pod is not None:
        for own, (_, at) in zip(choices, containers_with_paths(spec, path), strict=True):
            if own not in (None, for_pod):
                why = f"pod hostProcess value must be identical if both are specified, was {plain(for_pod)}"
                yield invalid(at / ".".join(_HOST_PROCESS), own, why)
        choices = [for_pod if own is None else own for own in choices]
    if any(choices):
        if not all(choices):
            why = "If pod contains any hostProcess containers then all containers must be HostProcess containers"
            yield invalid(path, "", why)
        if not spec.get("hostNetwork"):
            yield invalid(
                path / "hostNetwork", False, "hostNetwork must be true if pod contains any hostProcess containers"
            )


def _credential_spec_faults(text: str) -> list[str]:
    if not text:
        return ["gmsaCredentialSpec cannot be an empty string"]
    return ["gmsaCredentialSpec size must be under 64 KiB"] if byte_length(text) > 64 * 1024 else []


def _account_faults(text: str) -> list[str]:
    if not text:
        return ["runAsUserName cannot be an empty string"]
    if re.search("[\x00-\x1f\x7f]", text):
        return ["runAsUserName cannot contain control characters"]
    if text.count("\\") > 1:
        return ["runAsUserName cannot contain more than one backslash"]
    return [f"runAsUserName's {fault}" for fault in _part_faults(*text.rpartition("\\"))]


def _part_faults(domain: str, backslash: str, user: str) -> Iterator[str]:
    if byte_length(domain) >= 256:
        yield "Domain length must be under 256 characters"
    if backslash and not re.fullmatch(f"{_NETBIOS_NAME}|{_DNS_NAME}", domain):
        yield "Domain doesn't match the NetBios nor the DNS format"
    if not user:
        yield "User cannot be empty"
    elif byte_length(user) > 104:
        yield "User length must not be longer than 104 characters"
    if user and not user.strip(". "):
        yield "User cannot contain only periods or spaces"
    reserved = '"/\\:;|=,+*?<>@[]'
    if not set(reserved).isdisjoint(user):
        yield f"User cannot contain the following characters: {reserved}"


validate_windows_options = struct(
    gmsaCredentialSpecName=in_format(names.dns_subdomain),
    gmsaCredentialSpec=in_format(_credential_spec_faults),
    runAsUserName=in_format(_account_faults),
)
