"""Why a kubelet will not make a container, in the order in which it looks."""

from ...containers.runtime import CreateError, Runtime
from ...containers.script import OUTCOMES, Script, explain_unknown
from ...registry.gocompat.text import quote
from ...registry.kinds.podspec.images import reference_fault
from ...registry.meta.objects import Object
from .configs import security_context
from .needs import environment_lack, reads_environment
from .pod_context import PodContext
from .record import Record

CONFIG_ERROR = "CreateContainerConfigError"


class Refusal(CreateError):
    """Waiting alone does not cure it. It has its own Events, as `reason, message` pairs."""

    def __init__(self, reason: str, message: str, *events: tuple[str, str]) -> None:
        super().__init__(message, reason)
        self.events = events or (("Failed", f"Error: {message}"),)

    def report(self, record: Record) -> None:
        if record.wait(self.reason, str(self)):
            for reason, message in self.events:
                (record.note if reason in ("Pulling", "BackOff") else record.warn)(reason, message)


def can_play(script: Script) -> bool:
    return script.outcome in OUTCOMES and script.outcome != "ImagePullBackOff"


async def check(context: PodContext, spec: Object, action: Script | Runtime) -> None:
    """Raises Refusal, Lack or CreateError."""
    _check_image(spec, action)
    if reads_environment(spec) and (lack := environment_lack(context.host.informer, context.addressed_pod, spec)):
        raise lack
    security = security_context(context.pod, spec)
    if security.get("runAsNonRoot") and (fault := await _root_fault(security, spec["image"], action)):
        raise Refusal(CONFIG_ERROR, f"{fault} (pod: {quote(context.described)}, container: {spec['name']})")


def _check_image(spec: Object, action: Script | Runtime) -> None:
    if fault := reference_fault(spec["image"]):
        image = quote(spec["image"])
        message = f"Failed to apply default image tag {image}: couldn't parse image name {image}: {fault}"
        raise Refusal("InvalidImageName", message, ("InspectFailed", message), ("Failed", "Error: InvalidImageName"))
    if isinstance(action, Script) and not can_play(action):
        raise _absent(spec) if action.outcome in OUTCOMES else Refusal(CONFIG_ERROR, explain_unknown(action.outcome))


def _absent(spec: Object) -> Refusal:
    image = quote(spec["image"])
    if spec.get("imagePullPolicy") == "Never":
        reason, message = "ErrImageNeverPull", f"Container image {image} is not present with pull policy of Never"
        return Refusal(reason, message, (reason, message), ("Failed", f"Error: {reason}"))
    return Refusal(
        "ImagePullBackOff",
        f"Back-off pulling image {image}",
        ("Pulling", f"Pulling image {image}"),
        ("Failed", f"Failed to pull image {image}: not found"),
        ("Failed", "Error: ErrImagePull"),
        ("BackOff", f"Back-off pulling image {image}"),
        ("Failed", "Error: ImagePullBackOff"),
    )


async def _root_fault(security: Object, image: str, action: Script | Runtime) -> str:
    if "runAsUser" in security:
        return "" if security["runAsUser"] else "container's runAsUser breaks non-root policy"
    user = "" if isinstance(action, Script) else (await action.user_of(image)).partition(":")[0]
    if user.isdecimal():
        return "" if int(user) else "container has runAsNonRoot and image will run as root"
    return (
        user and f"container has runAsNonRoot and image has non-numeric user ({user}), cannot verify user is non-root"
    )
