"""The rules of containers: those that all share, and those of each of the three lists."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...helpers.containers import is_sidecar
from ...helpers.resource_names import validate_container_resource_name
from ...meta import names
from ...meta.field import Errors, FieldError, Path, duplicate, forbidden, invalid, not_found, required
from ...meta.objects import Object, dig
from ...meta.rules import formatted, one_of, port_number, present_and_formatted, remembered
from ...versions.features import Features
from .defaults import PROBES
from .environment import validate_env, validate_env_from
from .fields import forbid
from .mounts import validate_devices, validate_mounts
from .probes import validate_hooks_and_probes
from .resources import validate_requirements, validate_resize_policy
from .restart_rules import validate_init_restarts, validate_restarts
from .security import validate_container_security

_NOT_FOR_EPHEMERAL = "cannot be set for an Ephemeral Container"


class Surroundings(NamedTuple):
    """What a container's rules need to know of its pod."""

    spec: Object
    volumes: Mapping[str, Object]  # the valid ones, by name
    claims: frozenset[str]
    features: Features
    old_spec: Object | None

    @property
    def was_restarting_to_resize(self) -> bool:
        return any(map(restarts_to_resize, dig(self.old_spec, "initContainers") or ()))


def validate_containers(pod: Surroundings, path: Path) -> Errors:
    """`path` is that of the pod spec."""
    taken: set[str] = set()
    containers, at = pod.spec.get("containers"), path / "containers"
    if not containers:
        yield required(at)
    for index, container in enumerate(containers or ()):
        place = at[index]
        yield from _validate_common(container, place, pod) + _take_name(container, place, taken)
        yield from validate_hooks_and_probes(container, place, pod.spec["terminationGracePeriodSeconds"])
        if "restartPolicy" in container or "restartPolicyRules" in container:
            yield from validate_restarts(container, place, pod.features)
    yield from _validate_host_ports(containers or [], at)
    for index, container in enumerate(pod.spec.get("initContainers", ())):
        yield from _validate_init(container, path / "initContainers", index, pod, taken)
    targets = frozenset(taken)
    for index, container in enumerate(pod.spec.get("ephemeralContainers", ())):
        at = (path / "ephemeralContainers")[index]
        yield from _validate_common(container, at, pod)
        yield from validate_image_padding(container, at)
        yield from _take_name(container, at, taken)
        yield from _validate_ephemeral(container, at, targets)


def validate_image_padding(container: Object, path: Path) -> list[FieldError]:
    """For Pods alone: a template may hold a padded image."""
    image = container.get("image", "")
    return (
        []
        if image == image.strip()
        else [invalid(path / "image", image, "must not have leading or trailing whitespace")]
    )


def _validate_init(container: Object, path: Path, index: int, pod: Surroundings, taken: set[str]) -> Errors:
    at = path[index]
    yield from _validate_common(container, at, pod)
    yield from validate_init_restarts(container, at, pod.features)
    if container["name"] or "" in taken:
        yield from _take_name(container, at, taken)
    yield from _validate_host_ports([container], path)  # they run one at a time
    if is_sidecar(container):
        yield from validate_hooks_and_probes(container, at, pod.spec["terminationGracePeriodSeconds"])
    else:
        why = "may not be set for init containers without restartPolicy=Always"
        yield from forbid(container, at, ("lifecycle", *PROBES), why)
        if pod.features.since("1.36") and not pod.was_restarting_to_resize:
            why = "must not be set to 'RestartContainer' for non-sidecar initContainers"
            for position in restarts_to_resize(container):
                yield invalid((at / "resizePolicy")[position] / "restartPolicy", "RestartContainer", why)


def restarts_to_resize(container: Object) -> list[int]:
    """Which resize policies would restart an init container that is no sidecar."""
    policies = () if is_sidecar(container) else container.get("resizePolicy") or ()
    return [index for index, policy in enumerate(policies) if policy["restartPolicy"] == "RestartContainer"]


def _validate_ephemeral(container: Object, path: Path, targets: Collection[str]) -> Errors:
    if (target := container.get("targetContainerName")) and target not in targets:
        yield not_found(path / "targetContainerName", target)
    yield from forbid(container, path, ["ports"], _NOT_FOR_EPHEMERAL)
    if container.get("resources"):
        yield forbidden(path / "resources", _NOT_FOR_EPHEMERAL)
    fields = ("resizePolicy", "restartPolicy", "restartPolicyRules", *PROBES, "lifecycle")
    yield from forbid(container, path, fields, _NOT_FOR_EPHEMERAL)
    for index, mount in enumerate(container.get("volumeMounts", ())):
        yield from forbid(mount, (path / "volumeMounts")[index], ("subPath", "subPathExpr"), _NOT_FOR_EPHEMERAL)


def _take_name(container: Object, path: Path, taken: set[str]) -> list[FieldError]:
    if container["name"] in taken:
        return [duplicate(path / "name", container["name"])]
    taken.add(container["name"])
    return []


def _validate_common(container: Object, path: Path, pod: Surroundings) -> list[FieldError]:
    errors = present_and_formatted(container["name"], path / "name", names.dns_label)
    if not container.get("image"):
        errors.append(required(path / "image"))
    policy = container.get("terminationMessagePolicy")
    errors += one_of(policy, path / "terminationMessagePolicy", ("File", "FallbackToLogsOnError"))
    if "ports" in container:
        errors += _validate_ports(container["ports"], path / "ports")
    if "env" in container:
        errors += validate_env(container["env"], path / "env", pod.features)
    if "envFrom" in container:
        errors += validate_env_from(container["envFrom"], path / "envFrom")
    if "volumeMounts" in container:
        errors += validate_mounts(container, path / "volumeMounts", pod.volumes)
    if "volumeDevices" in container:
        errors += validate_devices(container, path / "volumeDevices", pod.volumes)
    errors += one_of(container.get("imagePullPolicy"), path / "imagePullPolicy", ("Always", "IfNotPresent", "Never"))
    if resources := container.get("resources"):
        errors += validate_requirements(resources, path / "resources", pod.claims, validate_container_resource_name)
    if policies := container.get("resizePolicy"):
        errors += validate_resize_policy(policies, path / "resizePolicy", pod.spec["restartPolicy"])
    if context := container.get("securityContext"):
        errors += validate_container_security(context, path / "securityContext", pod.spec)
    return errors


@remembered
def _validate_ports(ports: list[Object], path: Path) -> Errors:
    seen = set()
    for index, port in enumerate(ports):
        at = path[index]
        if name := port.get("name"):
            yield from formatted(name, at / "name", names.port_name) or (
                [duplicate(at / "name", name)] if name in seen else []
            )
            seen.add(name)
        number = port["containerPort"]
        yield from port_number(number, at / "containerPort") if number else [required(at / "containerPort")]
        yield from port_number(port.get("hostPort"), at / "hostPort")
        yield from one_of(port["protocol"], at / "protocol", ("SCTP", "TCP", "UDP"))


def _validate_host_ports(containers: list[Object], path: Path) -> Errors:
    seen = set()
    for index, container in enumerate(containers):
        for position, port in enumerate(container.get("ports", ())):
            if port.get("hostPort"):
                address = f"{port['protocol']}/{port.get('hostIP', '')}/{port['hostPort']}"
                if address in seen:
                    yield duplicate((path[index] / "ports")[position] / "hostPort", address)
                seen.add(address)
