"""A pod as `kubectl get` shows it."""

from typing import Any

from ...helpers.containers import is_sidecar
from ...helpers.pod_conditions import has_finished, holds, is_ready
from ...meta.objects import Object, condition_of, dig
from ...rest.printers import AGE, NAME, Column, Printer, age, since, wide
from ...versions.features import Features

_ENDINGS = {"Succeeded": "The pod has completed successfully.", "Failed": "The pod failed."}


class PodPrinter(Printer):
    features: Features
    columns = (
        *(NAME, Column("Ready"), Column("Status"), Column("Restarts"), AGE),
        *(wide("IP"), wide("Node"), wide("Nominated Node"), wide("Readiness Gates")),
    )

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        sidecars = {container["name"] for container in spec.get("initContainers", ()) if is_sidecar(container)}
        reached, setup = _initialization(obj, sidecars)
        counted = reached
        ready = sum(report["ready"] for report in reached if _is_started_sidecar(report, sidecars))
        summary = setup or _phase(obj)
        if not setup or holds(obj, "Initialized"):
            reports = status.get("containerStatuses", [])
            counted = [report for report in reached if report["name"] in sidecars] + reports
            running = sum(
                report["ready"] and "running" in report["state"] and not _trouble(report) for report in reports
            )
            ready, summary = ready + running, next(filter(None, map(_trouble, reports)), summary)
            if summary == "Completed":
                summary = self._after_completion(obj, running)
        gates = [holds(obj, gate["conditionType"]) for gate in spec.get("readinessGates", ())]
        return [
            obj["metadata"]["name"],
            f"{ready}/{len(spec['containers']) + len(sidecars)}",
            _departure(obj) or summary,
            _restarts(counted, now),
            age(obj, now),
            status.get("podIP", "<none>"),
            spec.get("nodeName", "<none>"),
            status.get("nominatedNodeName", "<none>"),
            f"{sum(gates)}/{len(gates)}" if gates else "<none>",
        ]

    def _after_completion(self, pod: Object, running: int) -> str:
        """That the first container has completed says little about the others."""
        if running and is_ready(pod):
            return "Running"
        reports = pod["status"].get("containerStatuses", ()) if self.features.since("1.35") else ()
        failures = (_trouble(report) for report in reports if dig(report, "state", "terminated", "exitCode"))
        return next(failures, "NotReady" if running else "Completed")

    def row_conditions(self, obj: Object) -> list[Object]:
        phase = obj["status"].get("phase")
        if phase not in _ENDINGS:
            return []
        return [{"type": "Completed", "status": "True", "reason": phase, "message": _ENDINGS[phase]}]


def _phase(pod: Object) -> str:
    if dig(condition_of(pod, "PodScheduled"), "reason") == "SchedulingGated":
        return "SchedulingGated"
    return str(pod["status"].get("reason") or pod["status"].get("phase", ""))


def _initialization(pod: Object, sidecars: set[str]) -> tuple[list[Object], str]:
    """The reports of the init containers as far as the pod has come, and what it is waiting at, if anything."""
    reports = pod["status"].get("initContainerStatuses", [])
    for index, report in enumerate(reports):
        if not _has_succeeded(report) and not _is_started_sidecar(report, sidecars):
            trouble = _trouble(report).replace("PodInitializing", "")
            progress = f"{index}/{len(pod['spec'].get('initContainers', ()))}"
            return reports[: index + 1], f"Init:{trouble or progress}"
    return reports, ""


def _has_succeeded(report: Object) -> bool:
    return bool(dig(report, "state", "terminated", "exitCode") == 0)


def _is_started_sidecar(report: Object, sidecars: set[str]) -> bool:
    return report["name"] in sidecars and report.get("started", False) and not _has_succeeded(report)


def _trouble(report: Object) -> str:
    """Why a container is not running, or nothing."""
    if not (ended := report["state"].get("terminated")):
        return dig(report, "state", "waiting", "reason") or ""
    return ended.get("reason") or (
        f"Signal:{ended['signal']}" if "signal" in ended else f"ExitCode:{ended['exitCode']}"
    )


def _departure(pod: Object) -> str:
    if "deletionTimestamp" not in pod["metadata"]:
        return ""
    if pod["status"].get("reason") == "NodeLost":
        return "Unknown"
    return "" if has_finished(pod) else "Terminating"


def _restarts(reports: list[Object], now: float) -> str:
    count = sum(report["restartCount"] for report in reports)
    last = max((dig(report, "lastState", "terminated", "finishedAt") or "" for report in reports), default="")
    return f"{count} ({since(last, now)} ago)" if count and last else str(count)
