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
    container: Annotated[str | None, Parameter(alias="-c")] = None,
    exit_code: int | None = None,
    after: float | None = None,
    times: int | None = None,
    logs: str | None = None,
    stops_after: float | None = None,
    message: str | None = None,
    command: Annotated[str | None, Parameter(name="--exec")] = None,
    stdout: str | None = None,
    stderr: str | None = None,
    clear: Switch = False,
    remote: Remote | None = None,
) -> None:
    """Choose what the containers that match do, now and later, or what an exec in them answers.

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
        Only containers with this image, init containers too.
    container
        Only containers of this name, init containers too.
    exit_code
        Instead of the outcome's own, or that of the exec.
    after
        Seconds for which the container runs before it ends.
    times
        The rule is used up after this many container starts.
    logs
        What each run logs as it starts.
    stops_after
        Seconds that it needs to stop. Past the grace period it is killed.
    message
        Its termination message.
    command
        Instead of an outcome: answer the commands that match this shell pattern, such as 'psql *' or '*'.
    stdout
        What the exec prints.
    stderr
        What the exec prints as errors.
    clear
        Remove all earlier rules.
    """
    remote = remote or Remote()
    chosen = {"name": name, "namespace": namespace, "labels": labels, "image": image, "container": container}
    script = _given(outcome=outcome, after=after, times=times, logs=logs, stops_after=stops_after, message=message)
    answer = _given(command=command, stdout=stdout, stderr=stderr)
    if script and answer:
        raise CommandError("a rule is either an outcome or the answer to an --exec: give each a command of its own")
    if not (outcome or answer or (clear and not script)):
        raise CommandError("give an outcome, such as CrashLoopBackOff, or --exec or --clear")
    if clear:
        remote.call("clear_outcomes")
    if outcome or answer:
        remote.call(
            "set_outcome" if outcome else "set_exec", **chosen, **script, **answer, **_given(exit_code=exit_code)
        )


def _given(**arguments: object) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value is not None}


def usage(
    *,
    cpu: str | None = None,
    memory: str | None = None,
    metric: Repeated = (),
    series: str = "",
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
    series
        The labels of the series that --metric sets, such as verb=GET, for a metric's selector.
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
        remote.call("set_metric", metric=metric_name, value=value, series=series, **pods)


def logs(
    pod: str,
    text: str,
    /,
    *,
    namespace: Namespace = "default",
    container: Annotated[str, Parameter(alias="-c")] = "",
    append: Annotated[bool, Parameter(negative=())] = False,
    remote: Remote | None = None,
) -> None:
    """Set what `kubectl logs` prints for a pod, or add to it.

    Parameters
    ----------
    pod
        The pod's name.
    text
        The whole log, or with --append its next line.
    namespace
        The pod's namespace.
    container
        Only for this container.
    append
        Add a line, which `kubectl logs --follow` gets at once.
    """
    if append:
        text = text.removesuffix("\n") + "\n"
    control = "append_logs" if append else "set_logs"
    (remote or Remote()).call(control, pod=pod, text=text, namespace=namespace, container=container)
