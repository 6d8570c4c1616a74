"""`pods/status`."""

from collections.abc import Iterator

from ...fieldmanager.fieldset import FieldSet
from ...helpers.containers import STATUS_LISTS, all_containers, is_windows
from ...helpers.declared_features import may_restart_all
from ...helpers.restarts import restarts_after
from ...meta import names
from ...meta.addresses import ip_warnings, legacy_ip, parse_ip
from ...meta.field import Errors, Path, duplicate, forbidden, internal, invalid
from ...meta.objects import Object, dig
from ...meta.rules import each, formatted, formatted_if_set, immutable
from ...rest.strategy import StatusStrategy
from ...versions.features import Features
from ..podspec.fields import list_of, struct
from ..podspec.operating_system import NOT_ON_WINDOWS
from ..podspec.security import validate_id
from .pod_devices import validate_device_health, validate_extended_claim
from .pod_rules import validate_annotations_update

STATUS = Path("status")
_REPORTS = "status." + "|".join(STATUS_LISTS)
_GENERATION = "observedGeneration"
_validate_linux_user = struct(uid=validate_id, gid=validate_id, supplementalGroups=list_of(validate_id))


class PodStatusStrategy(StatusStrategy):
    reset_fields = FieldSet.of("spec", "metadata.deletionTimestamp", "metadata.ownerReferences")
    gated_fields = {
        "DRAExtendedResource": ("status.extendedResourceClaimStatus",),
        "DRANodeAllocatableResources": ("status.nodeAllocatableResourceClaimStatuses",),
        "ImageVolumeWithDigest": (f"{_REPORTS}.volumeMounts.volumeStatus",),
        "ResourceHealthStatus": (f"{_REPORTS}.allocatedResourcesStatus",),
        "ResourceHealthStatusMessage": (f"{_REPORTS}.allocatedResourcesStatus.resources.message",),
        "InPlacePodLevelResourcesVerticalScaling": ("status.resources|allocatedResources",),
        "PodObservedGenerationTracking": ("status.observedGeneration", "status.conditions.observedGeneration"),
    }

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        status = obj["status"]
        status.setdefault("qosClass", old["status"]["qosClass"])
        _keep_observed_generations(status, old["status"])
        self.drop_disabled_fields(obj, old)
        if not self.features.on("DynamicResourceAllocation") and "resourceClaims" not in old["spec"]:
            status.pop("resourceClaimStatuses", None)

    def validate_status(self, obj: Object, old: Object) -> Errors:
        spec, status = obj["spec"], obj["status"]
        yield from validate_annotations_update(obj, old)
        yield from each(status.get("conditions"), STATUS / "conditions", _validate_condition)
        yield from self._validate_nomination(status.get("nominatedNodeName"), old)
        yield from _validate_generation(status, STATUS)
        yield from immutable(status["qosClass"], old["status"]["qosClass"], STATUS / "qosClass")
        for field in STATUS_LISTS:
            yield from _validate_stays_terminated(field, status, old, self.features)
        yield from _validate_claims(status.get("resourceClaimStatuses", []), spec, self.features)
        yield from validate_extended_claim(obj)
        yield from _validate_addresses(status.get("podIPs", []), STATUS / "podIPs")
        if (hosts := status.get("hostIPs", [])) and hosts[0]["ip"] != status.get("hostIP", ""):
            yield invalid((STATUS / "hostIPs")[0] / "ip", hosts[0]["ip"], "must be equal to `hostIP`")
        yield from _validate_addresses(hosts, STATUS / "hostIPs")
        for field in STATUS_LISTS:
            for index, report in enumerate(status.get(field, ())):
                if user := dig(report, "user", "linux"):
                    at = (STATUS / field)[index] / "user" / "linux"
                    yield from [forbidden(at, NOT_ON_WINDOWS)] if is_windows(spec) else _validate_linux_user(user, at)
        yield from validate_device_health(obj)

    def _validate_nomination(self, node: str | None, old: Object) -> Errors:
        path = STATUS / "nominatedNodeName"
        yield from formatted_if_set(node, path, names.dns_subdomain)
        is_new = node and node != old["status"].get("nominatedNodeName")
        if is_new and old["spec"].get("nodeName") and self.features.on("ClearingNominatedNodeNameAfterBinding"):
            yield forbidden(path, "may not be set on pods that are already bound to a node")

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        for field in ("podIPs", "hostIPs"):
            for index, address in enumerate(obj["status"].get(field, ())):
                yield from ip_warnings(address["ip"], (STATUS / field)[index] / "ip")


def _keep_observed_generations(status: Object, old: Object) -> None:
    """A client that does not know these fields must not erase them."""
    pairs = [(status, old)]
    earlier: dict[str, list[Object]] = {}
    for condition in reversed(old.get("conditions", ())):
        earlier.setdefault(condition["type"], []).append(condition)
    pairs += [(new, earlier[new["type"]].pop()) for new in status.get("conditions", ()) if earlier.get(new["type"])]
    for holder, before in pairs:
        if _GENERATION in before:
            holder.setdefault(_GENERATION, before[_GENERATION])


def _validate_generation(holder: Object, path: Path) -> Errors:
    if holder.get(_GENERATION, 0) < 0:
        yield invalid(path / _GENERATION, holder[_GENERATION], "must be a non-negative integer")


def _validate_condition(condition: Object, path: Path) -> Errors:
    yield from _validate_generation(condition, path)
    yield from formatted(condition["type"], path / "Type", names.qualified_name)


def _validate_stays_terminated(field: str, status: Object, old: Object, features: Features) -> Errors:
    policy = "Never" if field == "ephemeralContainerStatuses" else old["spec"]["restartPolicy"]
    if field != "ephemeralContainerStatuses" and may_restart_all(old["spec"]):
        return
    alive = {report["name"] for report in status.get(field, ()) if "terminated" not in report["state"]}
    for index, report in enumerate(old["status"].get(field, ())):
        if report["name"] not in alive or not (ended := report["state"].get("terminated")):
            continue
        container = next((found for found in all_containers(old["spec"]) if found["name"] == report["name"]), {})
        is_stranger = not container and features.on("ContainerRestartRules")
        if is_stranger or not restarts_after(container, policy, ended["exitCode"]):
            yield forbidden((STATUS / field)[index] / "state", "may not be transitioned to non-terminated state")


def _validate_claims(reports: list[Object], spec: Object, features: Features) -> Errors:
    known, seen = {claim["name"] for claim in spec.get("resourceClaims", ())}, set()
    for index, report in enumerate(reports):
        name, at = report["name"], (STATUS / "resourceClaimStatuses")[index] / "name"
        if name not in known:
            yield invalid(at, name, "must match the name of an entry in `spec.resourceClaims`")
        if name in seen:
            yield duplicate(at, name)
        seen.add(name)
        if "resourceClaimName" in report:
            at = (STATUS / "resourceClaimStatuses")[index] / "resourceClaimName" if features.since("1.36") else at
            yield from formatted(report["resourceClaimName"], at, names.dns_subdomain)


def _validate_addresses(entries: list[Object], path: Path) -> Errors:
    texts = [entry["ip"] for entry in entries]
    yield from each(texts, path, legacy_ip)
    if len(texts) > 1:
        parsed = [parse_ip(text) for text in texts]
        if None in parsed:
            index = parsed.index(None)
            yield internal(path, f"failed to check for dual stack with error:invalid IP[{index}]: {texts[index]}")
        if len(texts) > 2 or {address.version for address in parsed if address} != {4, 6}:
            yield invalid(path, [{"IP": text} for text in texts], "may specify no more than one IP for each IP family")
