"""Warnings about a valid Pod or pod template."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter

from ...gocompat.text import quote
from ...helpers.containers import containers_with_paths
from ...meta.addresses import ip_warnings
from ...meta.field import Path
from ...meta.objects import Object, annotations_of, dig
from ...meta.quantity import Quantity
from ...versions.features import Features
from .affinity import PREFERRED, REQUIRED, pod_affinity_terms
from .node_selector import DEPRECATED_NODE_LABELS, label_warnings, node_selector_warnings, term_warnings
from .profiles import SECCOMP_FOR_POD, SECCOMP_PREFIX, app_armor_warnings, seccomp_warnings
from .volume_warnings import volume_warnings

_RETIRED_ANNOTATIONS = {
    "scheduler.alpha.kubernetes.io/critical-pod": 'non-functional in v1.16+; use the "priorityClassName" field instead',
    "security.alpha.kubernetes.io/sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
    "security.alpha.kubernetes.io/unsafe-sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
}
_NAME = itemgetter("name")
_SELECTS_NOTHING = "a null labelSelector results in matching no pod"
# Some warnings are about pairs, and would otherwise grow with the square of the input.
_MAX_WARNINGS = 1000
_MAX_COMPARED_PORTS = 64


def pod_warnings(pod: Object, path: Path, features: Features, *, is_template: bool) -> Iterator[str]:
    return islice(_warnings(pod["spec"], annotations_of(pod), path, is_template, features), _MAX_WARNINGS)


def _warnings(
    spec: Object, annotations: dict[str, str], root: Path, is_template: bool, features: Features
) -> Iterator[str]:
    path, notes = root / "spec", root / "metadata" / "annotations"
    if not spec.keys().isdisjoint(("nodeSelector", "affinity", "topologySpreadConstraints")):
        yield from _node_label_warnings(spec, path)
    if annotations:
        yield from (f"{notes[key]}: {why}" for key, why in _RETIRED_ANNOTATIONS.items() if key in annotations)
    if "volumes" in spec:
        yield from volume_warnings(spec["volumes"], path / "volumes", features)
    if "hostAliases" in spec or "imagePullSecrets" in spec:
        yield from _repeat_warnings(spec, path)
    if "overhead" in spec:
        yield from _fraction_warnings(spec, path, "overhead")
    if annotations:
        yield from seccomp_warnings(spec, SECCOMP_FOR_POD, annotations, notes)
    ports = []
    for container, at in containers_with_paths(spec, path):
        if annotations:
            yield from seccomp_warnings(container, SECCOMP_PREFIX + container["name"], annotations, notes)
            yield from app_armor_warnings(container, spec, annotations, notes) if is_template else ()
        if resources := container.get("resources"):
            yield from _fraction_warnings(resources, at / "resources", "limits", "requests")
        if (env := container.get("env")) and len({*map(_NAME, env)}) < len(env):
            yield from _env_warnings(env, at / "env")
        for index, port in enumerate(container.get("ports", ())):
            ports.append((port, (at / "ports")[index]))
    if len(ports) > 1 or (ports and "hostIP" in ports[0][0]):
        yield from _port_warnings(ports)
    if spec["terminationGracePeriodSeconds"] < 0:
        why = "must be >= 0; negative values are invalid and will be treated as 1"
        yield f"{path / 'terminationGracePeriodSeconds'}: {why}"
    if "affinity" in spec:
        terms = pod_affinity_terms(spec, path)
        yield from (f"{at / 'labelSelector'}: {_SELECTS_NOTHING}" for term, at in terms if "labelSelector" not in term)
    if "dnsConfig" in spec or "hostAliases" in spec:
        yield from _address_warnings(spec, path)


def _address_warnings(spec: Object, path: Path) -> Iterator[str]:
    for index, server in enumerate(dig(spec, "dnsConfig", "nameservers") or ()):
        yield from ip_warnings(server, (path / "dnsConfig" / "nameservers")[index])
    for index, alias in enumerate(spec.get("hostAliases", ())):
        yield from ip_warnings(alias["ip"], (path / "hostAliases")[index] / "ip")


def _node_label_warnings(spec: Object, path: Path) -> Iterator[str]:
    for key in spec.get("nodeSelector", ()):
        if key in DEPRECATED_NODE_LABELS:
            yield f"{(path / 'nodeSelector')[key]}: {DEPRECATED_NODE_LABELS[key]}"
    if affinity := dig(spec, "affinity", "nodeAffinity"):
        at = path / "affinity" / "nodeAffinity"
        yield from node_selector_warnings(affinity.get(REQUIRED, {}), at / REQUIRED)
        for index, weighted in enumerate(affinity.get(PREFERRED, ())):
            yield from term_warnings(weighted["preference"], (at / PREFERRED)[index] / "preference")
    for index, constraint in enumerate(spec.get("topologySpreadConstraints", ())):
        at = (path / "topologySpreadConstraints")[index]
        yield from label_warnings(constraint["topologyKey"], at / "topologyKey")
        if "labelSelector" not in constraint:
            yield f"{at / 'labelSelector'}: {_SELECTS_NOTHING}"


def _repeats(items: Iterable[Object], key: str) -> Iterator[tuple[int, Object]]:
    first: dict[str, int] = {}
    return ((index, item) for index, item in enumerate(items) if first.setdefault(item.get(key, ""), index) != index)


def _repeat_warnings(spec: Object, path: Path) -> Iterator[str]:
    for field, key in (("hostAliases", "ip"), ("imagePullSecrets", "name")):
        for index, item in _repeats(spec[field], key) if field in spec else ():
            yield f"{(path / field)[index] / key}: duplicate {key} {quote(item.get(key, ''))}"
    for index, secret in enumerate(spec.get("imagePullSecrets", ())):
        if not secret.get("name"):
            yield f'{(path / "imagePullSecrets")[index] / "name"}: invalid empty name ""'


def _fraction_warnings(holder: Object, path: Path, *lists: str) -> Iterator[str]:
    for name in ("memory", "ephemeral-storage"):
        for field in lists:
            if name in holder.get(field, ()) and not Quantity.parse(amount := holder[field][name]).is_whole:
                yield f"{(path / field)[name]}: fractional byte value {quote(amount)} is invalid, must be an integer"


def _env_warnings(variables: list[Object], path: Path) -> Iterator[str]:
    """A variable may be defined again if that builds on its earlier value."""
    for index, variable in _repeats(variables, "name"):
        name, value = variable["name"], variable.get("value", "")
        if value == f"$({name})" or f"$({name})" not in value:
            yield f"{path[index]}: hides previous definition of {quote(name)}, which may be dropped when using apply"


def _port_warnings(ports: list[tuple[Object, Path]]) -> Iterator[str]:
    earlier: dict[tuple[int, str], list[tuple[Object, Path]]] = {}
    for port, path in ports:
        if "hostIP" in port and not port.get("hostPort"):
            shown = f"Name:{port.get('name', '')} HostPort:0 ContainerPort:{port['containerPort']}"
            shown += f" Protocol:{port['protocol']} HostIP:{port['hostIP']}"
            yield f"{path}: hostIP set without hostPort: {{{shown}}}"
        alike = earlier.setdefault((port["containerPort"], port["protocol"]), [])
        for other, at in alike[:_MAX_COMPARED_PORTS]:
            if clash := _clash(port, other):
                yield f"{path}: {clash} port definition with {at}"
        alike.append((port, path))
    named: dict[str, Path] = {}
    for port, path in ports:
        if "name" in port and (first := named.setdefault(port["name"], path)) is not path:
            outcome = f"services and probes that select ports by name will use {first}"
            yield f"{path}: duplicate port name {quote(port['name'])} with {first}, {outcome}"


def _clash(port: Object, other: Object) -> str:
    same_port = port.get("hostPort") == other.get("hostPort")
    if same_port and port.get("hostIP") == other.get("hostIP"):
        return "duplicate"
    if not port.get("hostPort") or not other.get("hostPort"):
        return "overlapping"
    return "dangerously ambiguous" if same_port and ("hostIP" in port) != ("hostIP" in other) else ""
