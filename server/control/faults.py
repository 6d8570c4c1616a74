"""The faults that are set, and which of them strikes a request."""

import itertools
import random
from abc import ABC, abstractmethod
from collections import Counter
from typing import TYPE_CHECKING, Self

from ...registry.catalog.catalog import Catalog
from ...registry.meta.objects import Object
from ...registry.meta.users import Access
from .effects import Effect

if TYPE_CHECKING:
    from .rules import ChaosRule, FaultRule, Match

_WRITES = ("create", "update", "patch", "delete", "deletecollection")


class Fault(ABC):
    """A rule that is in force until its count is used up or it is removed."""

    def __init__(self, match: "Match", catalog: Catalog) -> None:
        self.hits = 0  # how many requests it has struck
        self.active = True
        self._match = match
        self._verbs = (match.verb,) if isinstance(match.verb, str) else match.verb
        name, slash, subresource = (match.resource or "").partition("/")
        resource = catalog.named(name) if match.resource is not None else None
        given = {
            "group": resource and resource.group,
            "resource": resource and resource.plural,
            "subresource": subresource if slash else match.subresource,
            "namespace": match.namespace,
            "name": match.name,
        }
        self._wanted = {field: value for field, value in given.items() if value is not None}

    def remove(self) -> None:
        self.active = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    def describe(self) -> Object:
        return self._match.model_dump(mode="json", exclude_defaults=True) | {"hits": self.hits}

    def strike(self, access: Access) -> Effect | None:
        effect = self._decide(access) if self.active and self._matches(access) else None
        self.hits += effect is not None
        return effect

    def _matches(self, access: Access) -> bool:
        return (
            (self._verbs is None or access.verb in self._verbs)
            and self._match.user in (None, access.user.name)
            and all(getattr(access, field) == value for field, value in self._wanted.items())
        )

    @abstractmethod
    def _decide(self, access: Access) -> Effect | None: ...


class FixedFault(Fault):
    def __init__(self, rule: "FaultRule", catalog: Catalog) -> None:
        super().__init__(rule, catalog)
        self._effect = Effect(rule.status, rule.message, rule.retry_after, rule.delay, rule.lose_answer)
        self._spared, self._times = rule.after, rule.times

    def _decide(self, access: Access) -> Effect | None:
        if self._spared:
            self._spared -= 1
            return None
        self.active = self.hits + 1 != self._times
        return self._effect


class Chaos(Fault):
    """The fate of a request depends on the seed and on how many like it came before, not on how clients interleave."""

    def __init__(self, rule: "ChaosRule", catalog: Catalog) -> None:
        super().__init__(rule, catalog)
        self._seed, self._rate = rule.seed, rule.rate
        self._seen: Counter[str] = Counter()

    def _decide(self, access: Access) -> Effect | None:
        sort = f"{access.user.name} {access.verb} {access.group} {access.resource} {access.subresource}"
        self._seen[sort] += 1
        dice = random.Random(f"{self._seed} {sort} {self._seen[sort]}")
        if dice.random() >= self._rate:
            return None
        pause = round(dice.uniform(0.01, 0.25), 2)
        choices = [Effect(500), Effect(503), Effect(429), Effect(delay=pause)]
        if access.verb in _WRITES:
            choices += [Effect(lose_answer=True), Effect(504, lose_answer=True)]
        if access.verb == "update":
            choices.append(Effect(409))
        if access.verb == "watch":
            choices += [Effect(410), Effect(delay=pause * 4, lose_answer=True)]
        return dice.choice(choices)


class Faults:
    def __init__(self) -> None:
        self.by_number: dict[int, Fault] = {}
        self._numbers = itertools.count(1)

    def add(self, fault: Fault) -> int:
        number = next(self._numbers)
        self.by_number[number] = fault
        return number

    def strike(self, access: Access) -> Effect | None:
        """Only the oldest fault that applies strikes."""
        self.by_number = {number: fault for number, fault in self.by_number.items() if fault.active}
        return next(filter(None, (fault.strike(access) for fault in self.by_number.values())), None)
