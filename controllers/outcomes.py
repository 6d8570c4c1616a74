"""What each container does: as its pod's annotation says, or else the latest rule that fits, or else the default."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from ..containers.runtime import ExecHandler, ImageRuntime, Runtime
from ..containers.script import FixedAnswer, Script
from ..registry.helpers.containers import all_containers, is_sidecar
from ..registry.meta.objects import Object, annotations_of
from ..registry.rest.informer import InformerFactory
from ..registry.rest.records import key_for
from .imported import dumped_outcome
from .pods import PodFilter

T = TypeVar("T")
ANNOTATION = "kubesim/outcome"

_MOST_REMEMBERED = 10_000
_WILDCARDS = re.compile(r"[*?]|\[.+?\]")
_SHAPES = {  # of a pattern, with a letter for each wildcard
    "name": re.compile("[a-z0-9]([-.a-z0-9]*[a-z0-9])?"),
    "container": re.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?"),
    "image": re.compile(r"\S+"),
}


@dataclass(frozen=True)
class ContainerFilter:
    """The containers that a test means. Without an image or a name, those are the pods' regular containers."""

    pods: PodFilter
    image: str | None = None
    container: str | None = None

    @classmethod
    def parse(
        cls,
        name: str | None = None,
        namespace: str | None = None,
        labels: str = "",
        image: str | None = None,
        container: str | None = None,
    ) -> "ContainerFilter":
        """Raises ValueError, also if no container could ever match."""
        for what, pattern in (("name", name), ("container", container), ("image", image)):
            if pattern is not None and not _SHAPES[what].fullmatch(_WILDCARDS.sub("x", pattern)):
                raise ValueError(f"{what}={pattern!r} can never match, since no pod can have such a {what}")
        if namespace is not None and not _SHAPES["container"].fullmatch(namespace):
            raise ValueError(f"namespace={namespace!r} can never match, since it is not the name of a namespace")
        return cls(PodFilter.parse(namespace, name, labels), image, container)

    @property
    def names_containers(self) -> bool:
        return self.image is not None or self.container is not None

    def matches(self, pod: Object, container: Object) -> bool:
        if not self.names_containers:
            return _is_regular(pod, container) and self.pods.matches(pod)
        return self.admits(pod, container)

    def admits(self, pod: Object, container: Object) -> bool:
        """Like `matches`, but of whatever sort the container is."""
        return (
            (self.container is None or fnmatchcase(container["name"], self.container))
            and (self.image is None or _is_image(container["image"], self.image))
            and self.pods.matches(pod)
        )


def _is_image(image: str, pattern: str) -> bool:
    """A pattern without a tag or a digest stands for all of them."""
    return any(fnmatchcase(image, pattern + rest) for rest in ("", ":*", "@*"))


def _is_regular(pod: Object, container: Object) -> bool:
    return any(found["name"] == container["name"] for found in pod["spec"]["containers"])


@dataclass(eq=False)
class Rule(Generic[T]):
    action: T
    containers: ContainerFilter = ContainerFilter(PodFilter.parse(None, None, ""))
    starts_left: int | None = None
    command: str = "*"  # of an exec
    is_removed: bool = False
    changed: Callable[[], None] = lambda: None

    @property
    def is_final(self) -> bool:
        """A bare Succeeded or Failed says how the pod ends. With more, it says how one run does."""
        script = self.action
        return (
            isinstance(script, Script)
            and script.outcome in ("Succeeded", "Failed")
            and (script.exit_code, script.after, self.starts_left, self.containers.container) == (None,) * 4
        )

    def remove(self) -> None:
        self.is_removed = True
        self.changed()

    def use(self) -> None:
        if self.starts_left:
            self.starts_left -= 1


Choice = Rule[Script | Runtime]


@lru_cache(64)
def _plain(outcome: str) -> Choice:
    return Rule(Script(outcome))


class Outcomes:
    def __init__(self, informer: InformerFactory) -> None:
        self.listeners: list[Callable[[], None]] = []
        self.programs: ImageRuntime | None = None  # older than any rule
        self.ended_by_default: deque[str] = deque(maxlen=_MOST_REMEMBERED)  # the keys of pods
        self._ending = Choice(Script("Succeeded"))  # of what is meant to end, if nobody has said how
        self._default: str | None = None
        self._informer = informer
        self._rules: list[Choice] = []  # the latest first
        self._execs: list[Rule[ExecHandler]] = []

    def set_default(self, outcome: str) -> None:
        """For the regular containers that nothing else is about. Raises ValueError."""
        Script(outcome).check()
        self._default = outcome

    def add(self, containers: ContainerFilter, script: Script, times: int | None = None) -> None:
        """For the pods that there are, and those to come. Raises ValueError."""
        script.check()
        if times is not None and (not isinstance(times, int) or times < 1):
            raise ValueError(f"times must be a whole number, from 1 up, and not {times!r}")
        self._insert(self._rules, Choice(script, containers, times))

    def add_runtime(self, containers: ContainerFilter, runtime: Runtime) -> Choice:
        """A container that it has started goes on when the rule is removed."""
        return self._insert(self._rules, Rule(runtime, containers))

    def add_exec(self, containers: ContainerFilter, handler: ExecHandler, command: str = "*") -> Rule[ExecHandler]:
        """`command` is a shell pattern for the arguments, joined by spaces."""
        return self._insert(self._execs, Rule(handler, containers, command=command))

    def clear(self) -> None:
        """The scripts and the fixed answers. Functions and programs stay."""
        self._rules = [rule for rule in self._rules if not isinstance(rule.action, Script)]
        self._execs = [rule for rule in self._execs if not isinstance(rule.action, FixedAnswer)]
        self._changed()

    def _insert(self, rules: list[Rule[T]], rule: Rule[T]) -> Rule[T]:
        self._refuse_stranger(rule.containers)
        rule.changed = self._changed
        rules.insert(0, rule)
        self._changed()
        return rule

    def _refuse_stranger(self, containers: ContainerFilter) -> None:
        """A pod that is named in full, and exists, has all the containers that it will have."""
        name, wanted = containers.pods.name, containers.container
        if name is None or wanted is None or _WILDCARDS.search(name):
            return
        pods = filter(containers.pods.matches, self._informer("pods").all())
        names = [container["name"] for pod in pods for container in all_containers(pod["spec"])]
        if names and not any(fnmatchcase(found, wanted) for found in names):
            raise ValueError(f"container={wanted!r} can never match: the pod {name} has {', '.join(names)}")

    def _changed(self) -> None:
        for listener in self.listeners:
            listener()

    def choose(self, pod: Object, container: Object, current: Choice | None = None) -> Choice:
        """`current` is what the container follows now, which holds for it even if it has been used up."""
        is_regular = _is_regular(pod, container)
        if is_regular and (annotated := annotations_of(pod).get(ANNOTATION)):
            return _plain(annotated)
        for rule in self._rules:
            is_open = not rule.is_removed and rule.starts_left != 0
            if (is_open or rule is current) and rule.containers.matches(pod, container):
                return rule
        if self.programs and self.programs.matches(container["image"]):
            return self._program
        if is_regular and (outcome := dumped_outcome(self._informer, pod, container) or self._default):
            return _plain(outcome)
        if is_regular:
            is_server = "Always" in (pod["spec"]["restartPolicy"], container.get("restartPolicy"))
            return _plain("Running") if is_server else self._ending
        is_task = not is_sidecar(container) and container in pod["spec"].get("initContainers", ())
        return _plain("Succeeded" if is_task else "Running")

    def use(self, choice: Choice, pod: Object) -> None:
        """A container of the pod has begun to follow it."""
        choice.use()
        if choice is self._ending:
            self.ended_by_default.append(key_for(pod))

    @cached_property
    def _program(self) -> Choice:
        assert self.programs
        return Rule(self.programs)

    def exec_handler(self, pod: Object, container: Object, argv: Sequence[str]) -> ExecHandler | None:
        for rule in self._execs:
            if (
                not rule.is_removed
                and rule.containers.admits(pod, container)
                and fnmatchcase(" ".join(argv), rule.command)
            ):
                return rule.action
        return None
