"""`kubesim outcome`, `kubesim usage` and `kubesim logs`: what the simulated pods do."""

from typing import Annotated

from cyclopts import Parameter

from .console import CommandError, Namespace, Repeated, Switch
from .remote import Remote

_AnyNamespace = Annotated[str | None, Parameter(alias="-n")]
_Labels = Annotated[str, Parameter(alias="-l")]


def outcome(
    outcome: str | None = None,
    /,
    *,
    name: str | None = None,
    namespace: _AnyNamespace = None,
    labels: _Labels = "",
    image: str | None = None,
    clear: Switch = False,
    remote: Remote | None = None,
) -> None:
    """Choose what becomes of the pods that match, now and later.

    Parameters
    ----------
    outcome
        Running, NotReady, Succeeded, Failed, CrashLoopBackOff, ImagePullBackOff or OOMKilled.
    name
        Only the pod of this name.
    namespace
        Only pods in this namespace.
    labels
        Only pods that this label selector matches.
    image
        Only pods with this image.
    clear
        Remove all earlier rules.
    """
    remote = remote or Remote()
    if not (outcome or clear):
        raise CommandError("give an outcome, such as CrashLoopBackOff, or --clear")
    if clear:
        remote.call("clear_outcomes")
    if outcome:
        remote.call("set_outcome", outcome=outcome, name=name, namespace=namespace, labels=labels, image=image)


def usage(
    *,
    cpu: str | None = None,
    memory: str | None = None,
    metric: Repeated = (),
    total: Switch = False,
    name: str | None = None,
    namespace: _AnyNamespace = None,
    labels: _Labels = "",
    container: Annotated[str | None, Parameter(alias="-c")] = None,
    clear: Switch = False,
    remote: Remote | None = None,
) -> None:
    """Set what the pods that match use, for `kubectl top` and for autoscalers.

    Parameters
    ----------
    cpu
        Such as 250m.
    memory
        Such as 512Mi.
    metric
        NAME=VALUE, for an autoscaler's Pods, Object or External metric. May be repeated.
    total
        The CPU and memory are shared among the Ready pods that match, as a real load is.
    name
        Only the pod of this name.
    namespace
        Only pods in this namespace.
    labels
        Only pods that this label selector matches.
    container
        Only this container.
    clear
        Forget all earlier usage and metrics.
    """
    remote, pods = remote or Remote(), {"name": name, "namespace": namespace, "labels": labels}
    if not (cpu or memory or metric or clear):
        raise CommandError("give --cpu, --memory, --metric or --clear")
    if clear:
        remote.call("clear_usage")
    if cpu or memory:
        remote.call("set_usage", cpu=cpu, memory=memory, container=container, total=total, **pods)
    for metric_name, _, value in (pair.partition("=") for pair in metric):
        remote.call("set_metric", metric=metric_name, value=value, **pods)


def logs(
    pod: str,
    text: str,
    /,
    *,
    namespace: Namespace = "default",
    container: Annotated[str, Parameter(alias="-c")] = "",
    remote: Remote | None = None,
) -> None:
    """Set what `kubectl logs` prints for a pod.

    Parameters
    ----------
    pod
        The pod's name.
    text
        The whole log.
    namespace
        The pod's namespace.
    container
        Only for this container.
    """
    (remote or Remote()).call("set_logs", pod=pod, text=text, namespace=namespace, container=container)
