"""What a claim asks for, and a device that is picked for it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...registry.meta.objects import Object
from .inventory import Device


class Request(NamedTuple):
    claim: Object
    name: str  # `request`, or `request/subrequest`
    spec: Object

    def is_among(self, holder: Object) -> bool:
        """Whether a constraint or a configuration is about it."""
        names = holder.get("requests")
        return not names or self.name in names or self.name.partition("/")[0] in names


class Pick(NamedTuple):
    request: Request
    device: Device


Picks = tuple[Pick, ...]


def requests_of(claim: Object) -> Iterator[list[Request]]:
    """For each of its requests the ways to meet it, the best first."""
    for request in claim["spec"]["devices"].get("requests") or ():
        ways = [Request(claim, f"{request['name']}/{way['name']}", way) for way in request.get("firstAvailable", ())]
        yield ways or [Request(claim, request["name"], request["exactly"])]
