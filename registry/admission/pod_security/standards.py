"""Which checks make up each level in each version, in the order that they report."""

from collections.abc import Callable

from ...meta.objects import Object
from ...versions.features import Features
from . import baseline, restricted
from .policy import Standard
from .subject import Subject, Violation, Violations

Check = Callable[[Subject], Violations]

_BASELINE: tuple[Check, ...] = (
    baseline.app_armor,
    baseline.capabilities,
    baseline.host_namespaces,
    baseline.host_paths,
    baseline.host_ports,
    baseline.handler_hosts,
    baseline.privileged,
    baseline.proc_mount,
    baseline.selinux,
    baseline.seccomp,
    baseline.sysctls,
    baseline.host_process,
)
# Each with the minor version that brought it, and the baseline check that it replaces.
_RESTRICTED: tuple[tuple[Check, int, Check | None], ...] = (
    (restricted.privilege_escalation, 8, None),
    (restricted.capabilities, 22, baseline.capabilities),
    (baseline.unmasked_proc, 35, baseline.proc_mount),
    (restricted.volume_types, 0, baseline.host_paths),
    (restricted.non_root, 0, None),
    (restricted.root_user, 23, None),
    (restricted.seccomp, 19, baseline.seccomp),
)


def violations(pod: Object, standard: Standard, features: Features) -> list[Violation]:
    """Of a pod or a pod template, at a level above privileged."""
    subject = Subject(pod, standard.minor_in(features))
    stricter = _RESTRICTED if standard.level == "restricted" else ()
    replacing = {check: replaced for check, since, replaced in stricter if since <= subject.minor}
    checks = [check for check in _BASELINE if check not in replacing.values()] + list(replacing)
    return [violation for check in checks for violation in check(subject)]
