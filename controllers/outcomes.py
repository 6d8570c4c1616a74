"""What becomes of a pod: as its annotation says, or else the latest rule that fits, or else its restart policy."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..registry.meta.objects import Object, annotations_of
from .pods import PodFilter

ANNOTATION = "kubesim/outcome"
OUTCOMES = ("Running", "NotReady", "Succeeded", "Failed", "CrashLoopBackOff", "ImagePullBackOff", "OOMKilled")


class _Rule(NamedTuple):
    outcome: str
    pods: PodFilter
    image: str | None

    def fits(self, pod: Object) -> bool:
        images = (container["image"] for container in pod["spec"]["containers"])
        return self.pods.matches(pod) and (self.image is None or any(_is_image(found, self.image) for found in images))


def _is_image(image: str, pattern: str) -> bool:
    """A pattern without a tag or a digest stands for all of them."""
    return any(fnmatchcase(image, pattern + rest) for rest in ("", ":*", "@*"))


def explain_unknown(outcome: str) -> str:
    return f"there is no outcome {outcome!r}: choose from {', '.join(OUTCOMES)}"


class Outcomes:
    def __init__(self) -> None:
        self.listeners: list[Callable[[], None]] = []
        self._rules: list[_Rule] = []

    def add(
        self,
        outcome: str,
        *,
        namespace: str | None = None,
        name: str | None = None,
        labels: str = "",
        image: str | None = None,
    ) -> None:
        """For the pods that there are, and those to come. Raises ValueError."""
        if outcome not in OUTCOMES:
            raise ValueError(explain_unknown(outcome))
        self._rules.insert(0, _Rule(outcome, PodFilter.parse(namespace, name, labels), image))
        self._changed()

    def clear(self) -> None:
        self._rules.clear()
        self._changed()

    def _changed(self) -> None:
        for listener in self.listeners:
            listener()

    def of(self, pod: Object) -> str:
        """An annotation may say anything, so this is not always one of OUTCOMES."""
        usual = "Running" if pod["spec"]["restartPolicy"] == "Always" else "Succeeded"
        return annotations_of(pod).get(ANNOTATION) or next((r.outcome for r in self._rules if r.fits(pod)), usual)
