"""Brings about what a cluster would do later, or would tell nobody."""

from collections.abc import Hashable, Iterator
from contextlib import suppress

from ...controllers.manager import Manager
from ...controllers.runtime.owners import owner_reference
from ...controllers.workloads.pod_owner import pod_from
from ...manifests.places import Manifest
from ...registry.assembly import Registry
from ...registry.egress.dialer import SKIPPED
from ...registry.helpers.containers import all_containers
from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, dig
from ...registry.meta.users import ADMIN
from ...registry.rest import writes
from ...registry.rest.client import Client
from .findings import Report
from .messages import faults_of, field_in
from .pod_templates import template_path
from .survey import Survey

_JUDGES = (
    "validatingadmissionpolicybindings.admissionregistration.k8s.io",
    "validatingwebhookconfigurations.admissionregistration.k8s.io",
    "constrainttemplates.templates.gatekeeper.sh",
)
_MOST_WAITS = 100


async def start_job(registry: Registry, report: Report, manifest: Manifest, cron_job: Object) -> None:
    """As `kubectl create job --from` does, so that a CronJob's pod is tried now."""
    template, meta = cron_job["spec"]["jobTemplate"], cron_job["metadata"]
    own = {
        "name": f"{meta['name']}-check",
        "namespace": meta["namespace"],
        "ownerReferences": [owner_reference(cron_job)],
    }
    try:
        await registry.client.create("jobs.batch", template | {"metadata": template.get("metadata", {}) | own})
    except ApiError as error:
        for message, _ in faults_of(error) if error.reason != "AlreadyExists" else ():
            report.add("error", "FailedCreate", f"Error creating job: {message}", manifest, "spec.jobTemplate")


async def hear_pod_warnings(registry: Registry, report: Report, manifest: Manifest, owner: Object) -> None:
    """A policy's warning about a pod goes to the controller that makes it. A dry run hears it too."""
    if not (path := template_path(owner)) or not any(map(registry.log.count, _JUDGES)):
        return
    pod, warnings = pod_from(owner, dig(owner, *path.rstrip(".").split("."))), list[str]()
    claims = [claim["metadata"].get("name") for claim in owner["spec"].get("volumeClaimTemplates", ())]
    others = [volume for volume in pod["spec"].get("volumes", ()) if volume["name"] not in claims]
    pod["spec"]["volumes"] = others + [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
    client = Client(registry.catalog, ADMIN, "kube-controller-manager", warnings)
    request = client.request("pods", owner["metadata"]["namespace"], "", dryRun=["All"])
    with suppress(ApiError):
        await writes.create(request, request.endpoint.codec.decode(pod, []))
    for warning in warnings:
        if not field_in(warning) and not warning.startswith(SKIPPED):  # the owner got those that have a path
            report.add("warning", "Warning", warning, manifest)


async def pass_delays(controllers: Manager, survey: Survey, objects: list[Object]) -> None:
    """Move the clock while a rollout waits for nothing but a probe's delay or `minReadySeconds`."""
    before = None
    for _ in range(_MOST_WAITS):
        delays = {key: seconds for obj in objects for key, seconds in _delays(survey, obj) if seconds}
        if not delays or delays == before:
            return
        before = delays
        await controllers.advance(max(delays.values()))


def _delays(survey: Survey, obj: Object) -> Iterator[tuple[Hashable, int]]:
    """Each has a key that changes when the rollout gets further."""
    family = list(survey.family_of(obj)) if obj["kind"] in ("Deployment", "StatefulSet", "DaemonSet") else []
    for member in family if family and _is_rolling(family[0]) else ():
        yield (member["metadata"]["uid"], dig(member, "status", "availableReplicas")), _delay_of(member)


def _is_rolling(owner: Object) -> bool:
    """Whether it has pods still to make."""
    status = owner["status"]
    if owner["kind"] == "DaemonSet":
        return bool(status.get("updatedNumberScheduled", 0) < status.get("desiredNumberScheduled", 0))
    return bool(status.get("updatedReplicas", 0) < owner["spec"]["replicas"])


def _delay_of(obj: Object) -> int:
    if obj["kind"] != "Pod":
        return int(obj["spec"].get("minReadySeconds", 0))
    if is_ready(obj) or not any(dig(c, "state", "running") for c in _statuses(obj)):
        return 0
    probes = (c.get(name) for c in all_containers(obj["spec"]) for name in ("startupProbe", "readinessProbe"))
    return sum(probe.get("initialDelaySeconds", 0) + probe["periodSeconds"] for probe in probes if probe)


def _statuses(pod: Object) -> list[Object]:
    return [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]
