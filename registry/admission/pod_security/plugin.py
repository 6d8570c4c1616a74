"""Refuses pods that break their namespace's standard, and warns of workloads that would."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...gocompat.text import quote
from ...helpers.containers import all_containers
from ...meta import errors
from ...meta.objects import Object, controller_of, dig, labels_of
from ...versions.features import Features
from ..plugin import CREATE, UPDATE, Attributes, Plugin
from .policy import CHECKING_LABELS, Standard, enforced, validate_labels, warned

if TYPE_CHECKING:
    from .subject import Violation

_TEMPLATE = ("spec", "template")
_TEMPLATES = {
    "podtemplates": ("template",),
    "cronjobs.batch": ("spec", "jobTemplate", *_TEMPLATE),
    **dict.fromkeys(("replicationcontrollers", "jobs.batch", "replicasets.apps", "deployments.apps"), _TEMPLATE),
    **dict.fromkeys(("statefulsets.apps", "daemonsets.apps"), _TEMPLATE),
}
_MAX_PODS_CHECKED = 3000


class PodSecurity(Plugin):
    concerns = dict.fromkeys(("namespaces", "pods", "pods/ephemeralcontainers", *_TEMPLATES), (CREATE, UPDATE))

    async def validate(self, attributes: Attributes) -> None:
        resource = attributes.resource
        if resource == "namespaces":
            self._check_namespace(attributes)
        elif namespace := self.informer("namespaces").get("", attributes.namespace):
            if (labels := labels_of(namespace)).keys().isdisjoint(CHECKING_LABELS):
                return
            if resource == "pods":
                _check_pod(attributes, labels)
            elif template := dig(attributes.new, *_TEMPLATES[resource]):
                _warn(attributes, template, warned(labels))
        elif resource == "pods":
            raise errors.internal_error(f"failed to lookup namespace {quote(attributes.namespace)}")

    def _check_namespace(self, attributes: Attributes) -> None:
        labels, before = labels_of(attributes.new), labels_of(attributes.old) if attributes.old else {}
        faults = list(validate_labels(labels))
        if faults and [*map(str, faults)] != [*map(str, validate_labels(before))]:
            raise errors.invalid(attributes.request.endpoint.resource.qualified_kind, attributes.name, faults)
        new, old = enforced(labels), enforced(before)
        if attributes.old and new.strictness and (new.version != old.version or new.strictness > old.strictness):
            attributes.request.warnings += self._existing_violations(attributes.name, new, attributes.features)

    def _existing_violations(self, namespace: str, standard: Standard, features: Features) -> Iterator[str]:
        pods = _one_of_each_first(list(self.informer("pods").in_namespace(namespace)))
        if len(pods) > _MAX_PODS_CHECKED:
            counts = f"{_MAX_PODS_CHECKED} of {len(pods)}"
            yield f"new PodSecurity enforce level only checked against the first {counts} existing pods"
        offenders = defaultdict(list)
        for pod in pods[:_MAX_PODS_CHECKED]:
            if found := _violations(pod, standard, features):
                offenders[", ".join(reason for reason, _ in found)].append(pod["metadata"]["name"])
        if offenders:
            yield f'existing pods in namespace "{namespace}" violate the new PodSecurity enforce level "{standard}"'
        yield from sorted(f"{_name_one(names)}: {reasons}" for reasons, names in offenders.items())


def _check_pod(attributes: Attributes, labels: dict[str, str]) -> None:
    pod, standard = attributes.new, enforced(labels)
    if attributes.old and _images(pod) == _images(attributes.old):
        return
    if found := _violations(pod, standard, attributes.features):
        raise attributes.forbid(f"violates {_describe(standard, found)}")
    _warn(attributes, pod, warned(labels))


def _warn(attributes: Attributes, pod: Object, standard: Standard) -> None:
    if found := _violations(pod, standard, attributes.features):
        attributes.request.warnings.append(f"would violate {_describe(standard, found)}")


def _violations(pod: Object, standard: Standard, features: Features) -> "list[Violation]":
    if not standard.strictness:
        return []
    from .standards import violations

    return violations(pod, standard, features)


def _describe(standard: Standard, found: "list[Violation]") -> str:
    return f'PodSecurity "{standard}": ' + ", ".join(f"{reason} ({detail})" for reason, detail in found)


def _images(pod: Object) -> list[str]:
    return [container.get("image", "") for container in all_containers(pod["spec"])]


def _one_of_each_first(pods: list[Object]) -> list[Object]:
    """The replicas of a controller are alike, so they are the last to be worth checking."""
    samples = {(controller_of(pod) or pod["metadata"])["uid"]: id(pod) for pod in pods}
    chosen = set(samples.values())
    return sorted(pods, key=lambda pod: id(pod) not in chosen)


def _name_one(names: list[str]) -> str:
    others = len(names) - 1
    return min(names) + (f" (and {others} other pod{'s' * (others > 1)})" if others else "")
