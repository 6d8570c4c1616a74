"""A pod as the checks look at it, and the words in which they report."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

from ...helpers.containers import all_containers
from ...meta.objects import Object, dig

Violation = tuple[str, str]  # a short reason, and the details
Violations = Iterator[Violation]


class Offence(NamedTuple):
    """Who holds values that they should not. It is false if nobody does."""

    by_pod: bool
    containers: list[str]
    values: list[Any]

    def __bool__(self) -> bool:
        return bool(self.values)

    @property
    def culprits(self) -> list[str]:
        return ["pod"] * self.by_pod + [named("container", self.containers)] * bool(self.containers)

    @property
    def who(self) -> str:
        return " and ".join(self.culprits)

    @property
    def distinct(self) -> list[str]:
        return sorted(set(map(str, self.values)))


class Subject:
    def __init__(self, pod: Object, minor: int) -> None:
        self.minor = minor  # of the version of the standard
        self.spec: Object = pod["spec"]
        self.annotations: dict[str, str] = dig(pod, "metadata", "annotations") or {}
        self.containers = all_containers(self.spec)
        self.volumes: list[Object] = self.spec.get("volumes") or []

    @property
    def is_spared_for_user_namespace(self) -> bool:
        """Root in a user namespace of its own is not the node's root."""
        return self.minor >= 35 and self.spec.get("hostUsers") is False

    def in_containers(self, bad_values: Callable[[Object], Iterable[Any]]) -> Offence:
        found = [(container["name"], list(bad_values(container))) for container in self.containers]
        return Offence(False, [name for name, bad in found if bad], [value for _, bad in found for value in bad])

    def setting(self, path: str, is_bad: Callable[[Any], object]) -> Offence:
        """Who sets this field of a security context, the pod's own included, to something bad."""

        def bad_values(holder: Object) -> list[Any]:
            value = context(holder, path)
            return [value] if value is not None and is_bad(value) else []

        own, others = bad_values(self.spec), self.in_containers(bad_values)
        return Offence(bool(own), others.containers, own + others.values)

    def leaving_unset(self, path: str) -> list[str]:
        """The containers that neither set this field nor get it from the pod."""
        if context(self.spec, path) is not None:
            return []
        return [container["name"] for container in self.containers if context(container, path) is None]


def context(holder: Object, path: str) -> Any:
    return dig(holder, "securityContext", *path.split("."))


def quoted(texts: Iterable[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts)


def plural(noun: str, things: Collection[object]) -> str:
    return noun if len(things) == 1 else f"{noun}s"


def named(noun: str, names: Collection[str]) -> str:
    return f"{plural(noun, names)} {quoted(names)}"


def using(noun: str, names: Collection[str], what: str) -> str:
    return f"{named(noun, names)} {'uses' if len(names) == 1 else 'use'} {what}"
