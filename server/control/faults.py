"""The faults that are set, and which of them strikes a request."""

import itertools
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

from ...registry.assembly import Registry
from ...registry.catalog.catalog import Catalog
from ...registry.meta.objects import Object
from ...registry.meta.users import Access
from .crashes import sender_of
from .effects import Effect
from .request_log import LoggedRequest
from .verbs import WRITES

if TYPE_CHECKING:
    from .rules import ChaosRule, FaultRule, Match


class Matcher:
    def __init__(self, match: "Match", catalog: Catalog) -> None:
        self._verbs, self._user = match.verbs, match.user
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

    def matches(self, access: Access) -> bool:
        return (
            (self._verbs is None or access.verb in self._verbs)
            and self._user in (None, access.user.name)
            and all(getattr(access, field) == value for field, value in self._wanted.items())
        )


class Fault(ABC):
    """A rule that is in force until its count is used up or it is removed."""

    def __init__(self, match: "Match", catalog: Catalog) -> None:
        self.hits = 0  # how many requests it has struck
        self.active = True
        self._match = match
        self._matcher = Matcher(match, catalog)

    def remove(self) -> None:
        self.active = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    def describe(self) -> Object:
        return self._match.model_dump(mode="json", exclude_defaults=True) | {"hits": self.hits}

    def strike(self, access: Access) -> Effect | None:
        effect = self._decide(access) if self.active and self._matcher.matches(access) else None
        self.hits += effect is not None
        return effect

    @abstractmethod
    def _decide(self, access: Access) -> Effect | None: ...


class FixedFault(Fault):
    def __init__(self, rule: "FaultRule", registry: Registry) -> None:
        super().__init__(rule, registry.catalog)
        self._registry, self._crashes = registry, rule.crash
        self._effect = Effect(rule.status, rule.message, rule.retry_after, rule.delay, rule.lose_answer, rule.lag)
        self._spared, self._times = rule.after, rule.times

    def _decide(self, access: Access) -> Effect | None:
        if self._spared:
            self._spared -= 1
            return None
        effect = self._crash(access) if self._crashes else self._effect
        self.active = effect is None or self.hits + 1 != self._times
        return effect

    def _crash(self, access: Access) -> Effect | None:
        pod = sender_of(self._registry, access.user)
        return replace(self._effect, crash=partial(self._registry.kubelet_client.kubelet.crash, pod)) if pod else None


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
        if access.verb in WRITES:
            choices += [Effect(lose_answer=True), Effect(504, lose_answer=True)]
        if access.verb == "update":
            choices.append(Effect(409))
        if access.verb == "watch":
            choices += [Effect(410), Effect(delay=pause * 4, lose_answer=True)]
        return dice.choice(choices)


class Faults:
    def __init__(self) -> None:
        self.by_number: dict[int, Fault] = {}
        # It sees each request first, and is out of the reach of the test that is being swept.
        self.sweep: Callable[[Access, LoggedRequest], Effect | None] | None = None
        self._numbers = itertools.count(1)

    @property
    def may_strike(self) -> bool:
        return bool(self.by_number or self.sweep)

    def add(self, fault: Fault) -> int:
        number = next(self._numbers)
        self.by_number[number] = fault
        return number

    def strike(self, access: Access, logged: LoggedRequest) -> Effect | None:
        """Only the oldest fault that applies strikes."""
        if self.sweep and (effect := self.sweep(access, logged)):
            return effect
        self.by_number = {number: fault for number, fault in self.by_number.items() if fault.active}
        return next(filter(None, (fault.strike(access) for fault in self.by_number.values())), None)
