"""The servers of a user's own that serve a metrics API, and what is read from their answers."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import orjson

from ...registry.egress.complaints import complaint
from ...registry.egress.dialer import Answer, DialError
from ...registry.meta.objects import Object
from ...registry.meta.quantity import Quantity
from ...registry.meta.selectors import Selector
from ...registry.meta.users import User
from ..runtime.controller import service_account
from .errors import FetchError

RESOURCE, CUSTOM, EXTERNAL = "metrics.k8s.io", "custom.metrics.k8s.io", "external.metrics.k8s.io"
VERSIONS = {RESOURCE: ("v1beta1",), CUSTOM: ("v1beta2", "v1beta1"), EXTERNAL: ("v1beta1",)}
_CALLER = service_account("horizontal-pod-autoscaler")
_LARGEST = 2**63 - 1


class Adapter(NamedTuple):
    group: str
    version: str
    get: Callable[[str, User], Awaitable[Answer]]  # of a path and its query. Raises DialError

    async def list(self, namespace: str, steps: list[str], **selectors: Selector) -> list[Object]:
        """`steps` are a resource, and any name and subresource. Raises FetchError."""
        path = "/".join(["/apis", self.group, self.version, "namespaces", namespace, *map(_escaped, steps)])
        query = urlencode({name: str(selector) for name, selector in selectors.items() if selector})
        try:
            answer = await self.get(f"{path}?{query}" if query else path, _CALLER)
        except DialError:
            answer = Answer(503, b"", "")
        if not 200 <= answer.code <= 206:
            raise FetchError(complaint(answer, " ".join([f"get {steps[0]}.{self.group}", *steps[1:2]])))
        with decoding():
            return [*map(dict, orjson.loads(answer.body).get("items") or ())]


class Adapters:
    def __init__(self) -> None:
        self.listeners: list[Callable[[], None]] = []
        self.by_group: dict[str, Adapter] = {}

    def offer(self, servers: list[Adapter]) -> None:
        """Of all the aggregated APIs that have answered, the preferred version first."""
        known = (server for server in reversed(servers) if server.version in VERSIONS.get(server.group, ()))
        if (by_group := {server.group: server for server in known}) != self.by_group:
            self.by_group = by_group
            for listener in self.listeners:
                listener()


@contextmanager
def decoding() -> Iterator[None]:
    """An answer is not trusted to have the right shape."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise FetchError(f"the answer is not a list of metrics: {error!r}") from None


def amount_of(quantity: Any) -> int:
    return max(-_LARGEST, min(Quantity.parse(str(quantity)).milli_value, _LARGEST))


def _escaped(step: str) -> str:
    return quote(step, safe="*:@&=+$,;")
