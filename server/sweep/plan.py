"""Which faults could really strike each request of a clean run, as arguments of `fail`."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...registry.meta.objects import Object, Qualified
from ...registry.meta.users import Access
from ..control.request_log import LoggedRequest
from ..control.verbs import WRITES
from .trial import Sighting

_ON_ANY: dict[str, Object] = {"a 500": {"status": 500}, "a 429": {"status": 429}}
# Each of these holds events back for a while, since a watch that misses nothing tests little.
_ON_WATCHES: dict[str, Object] = {
    "a dropped watch": {"lose_answer": True, "delay": 0.25, "lag": 1},
    "an expired watch": {"status": 410, "delay": 0.25},
    "a watch that lags": {"lag": 0.25},
}
_STREAMS = ("attach", "exec", "portforward", "proxy")
_OPTIONAL = ("subresource", "namespace", "name")

Pattern = tuple[tuple[str, str], ...]  # the matching arguments of `fail`


class Planned(NamedTuple):
    title: str
    fault: Object


def plan(first: Sequence[Sighting], second: Sequence[Sighting]) -> Iterator[Planned]:
    """What only one of the two clean runs had, be it a name or a request, would not come again to be struck."""
    again = Counter(pattern for sighting in second for pattern in _patterns(sighting.access))
    with_parts = {(seen.access.verb, seen.access.resource) for seen in first if seen.access.subresource}
    earlier: Counter[Pattern] = Counter()
    for sighting in first:
        access = sighting.access
        has_parts = (access.verb, access.resource) in with_parts
        fitting = (pattern for pattern in _patterns(access) if pattern in again and _is_apt(dict(pattern), has_parts))
        pattern = next(fitting, None)
        if pattern and sighting.is_chosen and not sighting.logged.fault and earlier[pattern] < again[pattern]:
            which = dict(pattern) | ({"after": earlier[pattern]} if earlier[pattern] else {})
            yield from (Planned(title, which | effect | {"times": 1}) for title, effect in _effects(sighting))
        earlier.update(_patterns(access))


def sample(planned: Sequence[Planned], limit: int | None, seed: int) -> list[Planned]:
    """The seed chooses the same faults however the clients interleaved."""
    ranked = sorted(range(len(planned)), key=lambda index: random.Random(f"{seed} {planned[index].fault}").random())
    return [planned[index] for index in sorted(ranked[:limit])]


def _patterns(access: Access) -> Iterator[Pattern]:
    """Each that matches the request, the narrowest first."""
    resource = str(Qualified(access.group, access.resource))
    for size in range(len(_OPTIONAL), -1, -1):
        for fields in itertools.combinations(_OPTIONAL, size):
            chosen = ((field, getattr(access, field)) for field in fields)
            yield ("verb", access.verb), ("resource", resource), *chosen, ("user", access.user.name)


def _is_apt(match: dict[str, str], has_parts: bool) -> bool:
    """It names a subresource, or none, only where that tells requests apart, and has nothing else that is empty."""
    return ("subresource" in match) == has_parts and "" not in (match.get("namespace"), match.get("name"))


def _effects(sighting: Sighting) -> Iterator[tuple[str, Object]]:
    access, logged = sighting.access, sighting.logged
    yield from _ON_ANY.items()
    if access.verb == "watch":
        yield from _ON_WATCHES.items()
    elif access.verb in WRITES and 200 <= logged.status < 300 and access.subresource not in _STREAMS:
        if _names_a_revision(logged):
            yield "a conflict", {"status": 409}
        yield "a lost answer", {"lose_answer": True}
        if sighting.may_crash:
            yield "a crash", {"crash": True}


def _names_a_revision(write: LoggedRequest) -> bool:
    """The server retries any other write by itself, so its client never sees a conflict."""
    body: Any = write.body
    if isinstance(body, list):
        return any(step.get("path") == "/metadata/resourceVersion" and step.get("op") != "test" for step in body)
    if write.verb == "create" or not isinstance(body, dict):
        return False
    return bool((body.get("preconditions" if write.verb == "delete" else "metadata") or {}).get("resourceVersion"))
