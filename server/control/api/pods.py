"""What simulated pods do, use and print."""

from typing import Literal

from ..labels import Labels, selector_text, series_labels
from .base import Controls

Outcome = Literal["Running", "NotReady", "Succeeded", "Failed", "CrashLoopBackOff", "ImagePullBackOff", "OOMKilled"]


class PodControls(Controls):
    async def set_outcome(
        self,
        outcome: Outcome,
        name: str | None = None,
        namespace: str | None = None,
        labels: Labels = "",
        image: str | None = None,
        *,
        container: str | None = None,
        exit_code: int | None = None,
        after: float | None = None,
        times: int | None = None,
        logs: str = "",
        stops_after: float | None = None,
        message: str = "",
    ) -> None:
        """Choose what the containers that match do, now and later, such as Failed or CrashLoopBackOff.

        Each run logs `logs`, and ends `after` that many seconds with `exit_code` and the termination `message`.
        It needs `stops_after` seconds when it is told to stop. The rule is used up after `times` container starts.
        """
        from ....containers.script import Script
        from ....controllers.outcomes import ContainerFilter

        chosen = ContainerFilter.parse(name, namespace, selector_text(labels), image, container)
        self._parts.outcomes.add(chosen, Script(outcome, exit_code, after, logs, stops_after, message), times)

    async def set_exec(
        self,
        stdout: str = "",
        *,
        stderr: str = "",
        exit_code: int = 0,
        command: str = "*",
        name: str | None = None,
        namespace: str | None = None,
        labels: Labels = "",
        image: str | None = None,
        container: str | None = None,
    ) -> None:
        """Give a fixed answer to each exec, exec probe and exec hook whose words match the shell pattern `command`."""
        from ....containers.script import FixedAnswer
        from ....controllers.outcomes import ContainerFilter

        chosen = ContainerFilter.parse(name, namespace, selector_text(labels), image, container)
        self._parts.outcomes.add_exec(chosen, FixedAnswer(stdout, stderr, exit_code), command)

    async def clear_outcomes(self) -> None:
        """Forget all that `set_outcome` and `set_exec` were told."""
        self._parts.outcomes.clear()

    async def set_usage(
        self,
        cpu: str | float | None = None,
        memory: str | float | None = None,
        name: str | None = None,
        namespace: str | None = None,
        labels: Labels = "",
        container: str | None = None,
        total: bool = False,
    ) -> None:
        """Set what each pod that matches uses or, with `total`, what the Ready ones among them use together."""
        from ....controllers.pods import PodFilter
        from ..matchable import check_pods

        pods = PodFilter.parse(namespace, name, selector_text(labels))
        check_pods(pods, container, self._parts.informer("pods").all())
        self._parts.usage.set({"cpu": cpu, "memory": memory}, pods, container, total)

    async def set_metric(
        self,
        metric: str,
        value: str | float,
        name: str | None = None,
        namespace: str | None = None,
        labels: Labels = "",
        *,
        series: Labels = "",
    ) -> None:
        """Set what autoscalers read for a Pods, Object or External metric. Its selector chooses by `series`."""
        from ....controllers.pods import PodFilter
        from ..matchable import check_metric

        check_metric(metric, namespace)
        subject = PodFilter.parse(namespace, name, selector_text(labels))
        self._parts.usage.set_metric(metric, value, subject, series_labels(series))

    async def clear_usage(self) -> None:
        """Forget all usage and metrics."""
        self._parts.usage.clear()

    async def set_logs(self, pod: str, text: str, namespace: str = "default", container: str = "") -> None:
        """Set what `kubectl logs` prints for a pod, or for one of its containers."""
        self._parts.pod_logs.set(namespace, pod, text, container)

    async def append_logs(self, pod: str, text: str, namespace: str = "default", container: str = "") -> None:
        """Add to the log of a container's latest run. A pod with one container need not have it named."""
        self._parts.pod_logs.append(namespace, pod, text, container)
