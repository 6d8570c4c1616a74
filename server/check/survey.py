"""Looks, in a cluster at rest, for what was accepted and does not come up."""

import re
from collections.abc import Iterator

from ...controllers.runtime.owners import by_controller, is_leaving
from ...manifests.places import Manifest
from ...registry.assembly import Registry
from ...registry.meta.objects import Object, condition_of, dig
from .findings import Report
from .pod_templates import CLAIM, Need, needs_of, template_path
from .supplies import Supplies

OWNERS = {
    "Deployment": "deployments.apps",
    "ReplicaSet": "replicasets.apps",
    "ReplicationController": "replicationcontrollers",
    "StatefulSet": "statefulsets.apps",
    "DaemonSet": "daemonsets.apps",
    "CronJob": "cronjobs.batch",
    "Job": "jobs.batch",
}
_RESOURCES = OWNERS | {"Pod": "pods", CLAIM: "persistentvolumeclaims"}
_DEPENDENTS = {"Deployment": "replicasets.apps", "CronJob": "jobs.batch"}
_CREATION_FAILURES = ("FailedCreate", "ReplicaSetCreateError")
_UNDER_WAY = (None, "ContainerCreating", "PodInitializing")
_WHICH_POD = re.compile(r' \(pod: ".*| pod=\S+$')  # without it, replicas say the same


class Survey:
    def __init__(self, registry: Registry, supplies: Supplies, report: Report) -> None:
        """Make it before anything is applied."""
        self._informer = registry.informer
        self._began = registry.log.revision
        self._supplies = supplies
        self._report = report
        self._failures: dict[str, Object] = {}  # the latest Event, by the uid of an owner

    def look_at(self, stored: dict[Manifest, Object]) -> None:
        events = sorted(self._informer("events").all(), key=_revision)
        failures = (e for e in events if e.get("reason") in _CREATION_FAILURES and _revision(e) > self._began)
        self._failures = {event["involvedObject"].get("uid"): event for event in failures}
        for manifest, obj in stored.items():
            for member in self.family_of(obj):
                if member["kind"] == CLAIM:
                    self._look_at_claim(manifest, member, "spec.storageClassName")
                elif member["kind"] == "Pod":
                    self._look_at_pod(manifest, member)
                else:
                    self._look_at_owner(manifest, member)

    def family_of(self, obj: Object) -> Iterator[Object]:
        """The object as it is now, and all that it controls."""
        meta, is_known = obj["metadata"], template_path(obj) is not None or obj["kind"] == CLAIM
        current = is_known and self._informer(_RESOURCES[obj["kind"]]).get(meta.get("namespace", ""), meta["name"])
        if current and not is_leaving(current):
            yield current
            for dependent in self._informer(_DEPENDENTS.get(obj["kind"], "pods")).lookup(by_controller, meta["uid"]):
                yield from self.family_of(dependent) if obj["kind"] in OWNERS else ()

    def _look_at_owner(self, manifest: Manifest, owner: Object) -> None:
        if (event := self._failures.get(owner["metadata"]["uid"])) and _is_short_of_pods(owner):
            message = event["message"].removeprefix("(combined from similar events): ")
            self._report.add("error", "FailedCreate", message, manifest, f"{template_path(manifest.obj)}spec")
        elif owner["kind"] == "DaemonSet" and dig(owner, "status", "observedGeneration") and not _nodes_wanted(owner):
            self._report.add("note", "NoNodes", "no node of this cluster is for it", manifest, "spec.template.spec")

    def _look_at_pod(self, manifest: Manifest, pod: Object) -> None:
        if _revision(pod) <= self._began and pod["status"].get("phase") != "Pending":
            return  # it was there before, and these manifests did not touch it
        prefix, namespace = template_path(manifest.obj) or "", pod["metadata"]["namespace"]
        lacking = set()
        for need in needs_of(pod["spec"]):
            for verdict in self._supplies.judge(namespace, need):
                self._report.add(*verdict, manifest, prefix + need.field)
                lacking.add(need.kind)
            if not (found := self._supplies.find(namespace, need)):
                lacking.add(need.kind)
            elif need.kind == CLAIM and self._look_at_claim(manifest, found, _field_of(need, manifest, prefix)):
                lacking.add(CLAIM)
        if awaited := _awaited_by(pod):
            self._report.add("warning", "NotScheduled", f"its pods wait for {awaited}", manifest, f"{prefix}spec")
        for reason, message, field in self._troubles(pod, lacking):
            self._report.add("error", reason, _WHICH_POD.sub("", message), manifest, prefix + field)

    def _look_at_claim(self, manifest: Manifest, claim: Object, field: str) -> bool:
        """Whether there was something to say."""
        verdicts = list(self._supplies.judge_claim(claim))
        for verdict in verdicts:
            self._report.add(*verdict, manifest, field)
        return bool(verdicts)

    def _troubles(self, pod: Object, lacking: set[str]) -> Iterator[tuple[str, str, str]]:
        """Apart from those that follow from the kinds of objects that it is `lacking`."""
        spec, status, scheduled = pod["spec"], pod["status"], condition_of(pod, "PodScheduled") or {}
        if scheduled.get("status") == "False" and scheduled.get("reason") != "SchedulingGated" and CLAIM not in lacking:
            why = scheduled.get("message", "").partition(" no new claims to deallocate")[0]
            yield "FailedScheduling", f"a pod fits no node: {why}", "spec"
        elif "nodeName" in spec and not self._informer("nodes").get("", spec["nodeName"]):
            yield "FailedScheduling", f"there is no node {spec['nodeName']}", "spec.nodeName"
        elif status.get("phase") == "Failed":
            yield status.get("reason", "Failed"), status.get("message", "a pod fails"), "spec"
        for group in ("initContainer", "container"):
            for container in status.get(f"{group}Statuses", ()):
                waiting = dig(container, "state", "waiting") or {}
                follows = waiting.get("reason") == "CreateContainerConfigError" and lacking
                if waiting.get("reason") not in _UNDER_WAY and not follows:
                    field = f'spec.{group}s[name="{container["name"]}"]'
                    yield waiting["reason"], waiting.get("message", waiting["reason"]), field


def _is_short_of_pods(owner: Object) -> bool:
    """An Event stays when its cause has gone."""
    spec, status = owner["spec"], owner["status"]
    if owner["kind"] in ("Job", "CronJob"):
        return not status.get("active") and not condition_of(owner, "Complete")
    if owner["kind"] == "DaemonSet":
        return bool(status.get("updatedNumberScheduled", 0) < _nodes_wanted(owner))
    return bool(status.get("updatedReplicas" if owner["kind"] == "Deployment" else "replicas", 0) < spec["replicas"])


def _nodes_wanted(daemon_set: Object) -> int:
    return int(daemon_set["status"]["desiredNumberScheduled"])


def _awaited_by(pod: Object) -> str:
    """What must act before it gets a node, and is no part of this cluster."""
    spec = pod["spec"]
    if gates := spec.get("schedulingGates"):
        return f"the scheduling gate {gates[0]['name']} to be lifted"
    is_foreign = "nodeName" not in spec and spec["schedulerName"] != "default-scheduler"
    return f"the scheduler {spec['schedulerName']}" if is_foreign else ""


def _field_of(claim: Need, manifest: Manifest, prefix: str) -> str:
    from_template = "volumeClaimTemplates" in manifest.obj["spec"]
    return "spec.volumeClaimTemplates" if from_template else prefix + claim.field


def _revision(obj: Object) -> int:
    return int(obj["metadata"]["resourceVersion"])
