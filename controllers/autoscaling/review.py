"""One look at an autoscaler and its target: the count that it should have, and the status that says why."""

from ...registry.gocompat.times import format_time
from ...registry.meta.objects import Object
from ..runtime.conditions import with_condition
from .calculator import Calculator, Proposal
from .damping import WITHIN_RANGE, Damper
from .errors import NoMetric

ABLE, ACTIVE, _LIMITED = "AbleToScale", "ScalingActive", "ScalingLimited"
_SUBJECTS = {
    "Resource": "{name} resource",
    "ContainerResource": "{container} container",
    "Pods": "pods",
    "Object": "object",
    "External": "{metric[name]} external",
}


class Review:
    def __init__(self, hpa: Object, now: float) -> None:
        self.spec, self.now = hpa["spec"], now
        self.status = dict(hpa["status"])
        self.warnings: list[tuple[str, str]] = []
        self.why = ""  # of a change

    def note(self, kind: str, holds: bool, reason: str, message: str) -> None:
        condition = {"type": kind, "status": str(holds), "reason": reason, "message": message}
        self.status["conditions"] = with_condition(
            self.status.get("conditions"), condition | {"lastTransitionTime": format_time(self.now)}
        )

    def refuse(self, kind: str, reason: str, message: str, cause: object) -> None:
        self.note(kind, False, reason, message.format(cause))
        self.warnings.append((reason, str(cause)))

    def refuse_selector(self, reason: str, why: str) -> None:
        self.refuse(ACTIVE, reason, "{}", why)
        self.warnings.append(("FailedComputeMetricsReplicas", why))

    def bounded(self, current: int) -> int | None:
        """The count that the bounds alone dictate, if they do."""
        self.note(ABLE, True, "SucceededGetScale", "the HPA controller was able to get the target's current scale")
        self.status |= {"currentReplicas": current, "currentMetrics": None}
        if current == 0:
            self.note(
                ACTIVE, False, "ScalingDisabled", "scaling is disabled since the replica count of the target is zero"
            )
            return 0
        if current > self.spec["maxReplicas"]:
            self.why = "Current number of replicas above Spec.MaxReplicas"
            return int(self.spec["maxReplicas"])
        if current < self.spec["minReplicas"]:
            self.why = "Current number of replicas below Spec.MinReplicas"
            return int(self.spec["minReplicas"])
        return None

    async def measured(self, current: int, calculator: Calculator, damper: Damper) -> int | None:
        """The count that the metrics lead to, if they lead to any."""
        if (best := await self._highest(current, calculator)) is None:
            return None
        message = f"the HPA was able to successfully calculate a replica count from {best.about}"
        self.note(ACTIVE, True, "ValidMetricFound", message)
        self.why = f"{best.about} above target" if best.replicas > current else "All metrics below target"
        stable = damper.stabilize(self.spec, current, best.replicas, self.now)
        self.note(ABLE, True, stable.reason, stable.message)
        limited = damper.limit(self.spec, current, stable.replicas, self.now)
        self.note(_LIMITED, limited.reason != WITHIN_RANGE[0], limited.reason, limited.message)
        return limited.replicas

    async def _highest(self, current: int, calculator: Calculator) -> Proposal | None:
        """While a metric is missing, the others can raise the count but not lower it."""
        proposals, faults = [], []
        readings: list[Object] = []
        for metric in self.spec["metrics"]:
            kind = metric["type"]
            field = kind[0].lower() + kind[1:]
            source = metric[field]
            try:
                proposals.append(await calculator.propose(kind, source))
            except NoMetric as error:
                self.warnings.append((f"FailedGet{kind}Metric", str(error)))
                faults.append((kind, _SUBJECTS[kind].format_map(source), error))
                readings.append({"type": ""})
            else:
                identity = {name: value for name, value in source.items() if name != "target"}
                readings.append({"type": kind, field: identity | {"current": proposals[-1].current}})
        self.status["currentMetrics"] = readings
        best = max(proposals, key=lambda proposal: proposal.replicas, default=None)
        if best and (not faults or best.replicas >= current):
            return best
        kind, subject, cause = faults[0]
        self.note(ACTIVE, False, f"FailedGet{kind}Metric", f"the HPA was unable to compute the replica count: {cause}")
        count = f"{len(faults)} invalid out of {len(readings)}"
        first = f"failed to get {subject} metric value: {cause.preface}{cause}"
        self.warnings.append(("FailedComputeMetricsReplicas", f"invalid metrics ({count}), first error is: {first}"))
        return None
