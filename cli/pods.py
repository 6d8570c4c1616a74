"""`kubesim outcome`, `kubesim usage` and `kubesim logs`: what the simulated pods do."""

from typing import Annotated

from cyclopts import Parameter

from .console import CommandError, Namespace, Switch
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
