"""The features that a node declares, and those that a pod needs its node to have."""

from ..meta.objects import Object, dig
from ..versions.features import Features
from .containers import all_containers

POD_RESIZE, INIT_RESIZE = "InPlacePodLevelResourcesVerticalScaling", "InPlacePodVerticalScalingInitContainers"
RESTART_ALL = "RestartAllContainersOnContainerExits"
RESTART_ALL_ACTION = "RestartAllContainers"


def declared_by_kubelet(features: Features) -> list[str]:
    """Each is named for its gate."""
    gates = ("ExtendWebSocketsToKubelet", POD_RESIZE, INIT_RESIZE, RESTART_ALL)
    return [gate for gate in gates if features.on(gate) and features.on("NodeDeclaredFeatures")]


def undeclared(node: Object, needed: list[str]) -> list[str]:
    return [name for name in needed if name not in (dig(node, "status", "declaredFeatures") or ())]


def may_restart_all(spec: Object) -> bool:
    rules = (rule for container in all_containers(spec) for rule in container.get("restartPolicyRules", ()))
    return any(rule.get("action") == RESTART_ALL_ACTION for rule in rules)
