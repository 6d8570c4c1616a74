"""The checks of the baseline level, which keeps pods from the known ways to the host."""

from collections.abc import Collection, Iterator

from ...gocompat.text import quote
from ...meta.objects import Object, dig
from .subject import Subject, Violations, context, named, plural, quoted, using

_CONFINED = ("RuntimeDefault", "Localhost")
_DEFAULT_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop")
# Each with the minor version since which it is allowed.
_SELINUX_TYPES = {"": 0, "container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_SYSCTLS = {
    "kernel.shm_rmid_forced": 0,
    "net.ipv4.ip_local_port_range": 0,
    "net.ipv4.ip_unprivileged_port_start": 0,
    "net.ipv4.ping_group_range": 0,
    "net.ipv4.tcp_syncookies": 0,
    "net.ipv4.ip_local_reserved_ports": 27,
    "net.ipv4.tcp_fin_timeout": 29,
    "net.ipv4.tcp_keepalive_intvl": 29,
    "net.ipv4.tcp_keepalive_probes": 29,
    "net.ipv4.tcp_keepalive_time": 29,
    "net.ipv4.tcp_rmem": 32,
    "net.ipv4.tcp_wmem": 32,
}


def app_armor(pod: Subject) -> Violations:
    offence = pod.setting("appArmorProfile.type", lambda kind: kind not in _CONFINED)
    annotations = sorted(
        f"{key}={quote(value)}"
        for key, value in pod.annotations.items()
        if key.startswith("container.apparmor.security.beta.kubernetes.io/")
        and not _is_profile(value, ("", "runtime/default"))
    )
    if values := offence.distinct + annotations:
        who = " and ".join(offence.culprits + [plural("annotation", annotations)] * bool(annotations))
        yield (
            plural("forbidden AppArmor profile", values),
            f"{who} must not set AppArmor profile type to {quoted(values)}",
        )


def _is_profile(annotation: str, allowed: Collection[str]) -> bool:
    return annotation in allowed or annotation.startswith("localhost/")


def capabilities(pod: Subject) -> Violations:
    for detail in added_capabilities(pod, _DEFAULT_CAPABILITIES):
        yield "non-default capabilities", detail


def added_capabilities(pod: Subject, allowed: set[str]) -> Iterator[str]:
    if offence := pod.in_containers(lambda container: {*(context(container, "capabilities.add") or ())} - allowed):
        yield f"{offence.who} must not include {quoted(offence.distinct)} in securityContext.capabilities.add"


def host_namespaces(pod: Subject) -> Violations:
    if shared := [f"{field}=true" for field in ("hostNetwork", "hostPID", "hostIPC") if pod.spec.get(field)]:
        yield "host namespaces", ", ".join(shared)


def host_paths(pod: Subject) -> Violations:
    if names := [volume["name"] for volume in pod.volumes if volume.get("hostPath") is not None]:
        yield "hostPath volumes", named("volume", names)


def host_ports(pod: Subject) -> Violations:
    if offence := pod.in_containers(
        lambda container: filter(None, (p.get("hostPort") for p in container.get("ports") or ()))
    ):
        ports = offence.distinct
        yield "hostPort", using("container", offence.containers, f"{plural('hostPort', ports)} {', '.join(ports)}")


def handler_hosts(pod: Subject) -> Violations:
    if pod.minor >= 34 and (offence := pod.in_containers(_hosts_called)):
        reason = "probe or lifecycle host"
        yield reason, using("container", sorted(offence.containers), named(reason, offence.distinct))


def _hosts_called(container: Object) -> Iterator[str]:
    hosts = (dig(container, *path.split("."), way, "host") for path in _HANDLERS for way in ("httpGet", "tcpSocket"))
    return filter(None, hosts)


def privileged(pod: Subject) -> Violations:
    if offence := pod.setting("privileged", bool):
        yield "privileged", f"{offence.who} must not set securityContext.privileged=true"


def proc_mount(pod: Subject) -> Violations:
    if not pod.is_spared_for_user_namespace:
        yield from unmasked_proc(pod)


def unmasked_proc(pod: Subject) -> Violations:
    if offence := pod.setting("procMount", lambda kind: kind != "Default"):
        yield "procMount", f"{offence.who} must not set securityContext.procMount to {quoted(offence.distinct)}"


def selinux(pod: Subject) -> Violations:
    allowed = _allowed(_SELINUX_TYPES, pod)
    offence = pod.setting(
        "seLinuxOptions", lambda set_: set_.get("type", "") not in allowed or set_.get("user") or set_.get("role")
    )
    if offence:
        types = sorted({options.get("type", "") for options in offence.values} - allowed)
        faults = [named("type", types)] if types else []
        faults += (f"{field} may not be set" for field in ("user", "role") if any(o.get(field) for o in offence.values))
        yield "seLinuxOptions", f"{offence.who} set forbidden securityContext.seLinuxOptions: {'; '.join(faults)}"


def _allowed(since: dict[str, int], pod: Subject) -> set[str]:
    return {name for name, minor in since.items() if minor <= pod.minor}


def seccomp(pod: Subject) -> Violations:
    if pod.minor < 19:
        yield from _seccomp_annotations(pod)
    elif offence := pod.setting("seccompProfile.type", lambda kind: kind not in _CONFINED):
        types = quoted(offence.distinct)
        yield "seccompProfile", f"{offence.who} must not set securityContext.seccompProfile.type to {types}"


def _seccomp_annotations(pod: Subject) -> Violations:
    keys = {f"container.seccomp.security.alpha.kubernetes.io/{container['name']}" for container in pod.containers}
    keys.add("seccomp.security.alpha.kubernetes.io/pod")
    if found := sorted(
        f"{key}={quote(value)}"
        for key, value in pod.annotations.items()
        if key in keys and not _is_profile(value, ("runtime/default", "docker/default"))
    ):
        yield "seccompProfile", f"forbidden {plural('annotation', found)} {', '.join(found)}"


def sysctls(pod: Subject) -> Violations:
    names = [sysctl["name"] for sysctl in context(pod.spec, "sysctls") or ()]
    if unsafe := [name for name in names if name not in _allowed(_SYSCTLS, pod)]:
        yield "forbidden sysctls", ", ".join(unsafe)


def host_process(pod: Subject) -> Violations:
    if offence := pod.setting("windowsOptions.hostProcess", bool):
        yield "hostProcess", f"{offence.who} must not set securityContext.windowsOptions.hostProcess=true"
