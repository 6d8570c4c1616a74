"""Runs policies one at a time in OPA's server, which is started when needed and killed when a policy overruns."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Protocol
from weakref import WeakValueDictionary

import aiohttp
import orjson

from ...meta.objects import Object, dig
from ..errors import RuleError
from .bundle import ASKING, Bundle
from .compiler import Compiler
from .server import Inventory, Server

TIME_LIMIT = 5
MAX_LOOKUPS = 100
OVERRAN = "eval_cancel_error: the policy ran past its time limit"


class Surroundings(Protocol):
    """What a policy can know, apart from its input."""

    @property
    def inventory(self) -> Callable[[], Awaitable[Inventory]]: ...

    async def look_up(self, provider: str, keys: list[str]) -> Object: ...


class Engine:
    def __init__(self) -> None:
        self.on_trace: Callable[[str], None] | None = None
        self._compiler = Compiler()
        self._bundles: WeakValueDictionary[str, Bundle] = WeakValueDictionary()  # those that a template still holds
        self._server: Server | None = None
        self._turn = asyncio.Lock()

    async def compile(self, rego: str, libs: list[str], version: str) -> Bundle:
        """Raises RuleError."""
        bundle = Bundle.of(rego, libs, version)
        if bundle.name not in self._bundles:
            await self._compiler.check(bundle)
        return self._bundles.setdefault(bundle.name, bundle)

    async def violations(self, bundle: Bundle, inputs: list[Object], surroundings: Surroundings) -> list[list[Any]]:
        """The members of `violation`, for each input. Raises RuleError."""
        answers: Object = {}
        given = {"queries": inputs, "answers": answers}
        options = "explain=notes" if bundle.asks_providers else ""
        while True:
            reply = await self._query(bundle, given, options, surroundings.inventory)
            if not (unanswered := set(_requests_in(reply)) - answers.keys()):
                break
            if len(answers) + len(unanswered) > MAX_LOOKUPS:
                raise RuleError(f"the policy makes more than {MAX_LOOKUPS} calls of external_data")
            found = await asyncio.gather(*(surroundings.look_up(*_arguments(key)) for key in unanswered))
            answers |= zip(unanswered, found, strict=True)
        if self.on_trace:
            traced = await self._query(bundle, given, "explain=full&pretty", surroundings.inventory)
            self.on_trace(bundle.in_own_words("\n".join(traced["explanation"])))
        return list(reply["result"])

    async def close(self) -> None:
        server, self._server = self._server, None
        if server:
            await server.stop()

    async def _query(
        self, bundle: Bundle, given: Object, options: str, inventory: Callable[[], Awaitable[Inventory]]
    ) -> Object:
        objects = await inventory() if bundle.reads_inventory else None
        async with self._turn:
            try:
                server = await self._serving(bundle)
                if objects is not None:
                    await server.hold(objects)
                return await asyncio.wait_for(server.query(bundle, given, options), TIME_LIMIT)
            except RuleError as error:
                raise RuleError(bundle.in_own_words(str(error))) from error
            except (OSError, aiohttp.ClientError) as error:
                await self.close()
                raise RuleError(OVERRAN if isinstance(error, TimeoutError) else f"opa failed: {error}") from error
            except asyncio.CancelledError:  # the policy may run on, and the inventory be half sent
                await self.close()
                raise

    async def _serving(self, bundle: Bundle) -> Server:
        if self._server is None or bundle.name not in self._server.bundles:
            await self.close()
            self._server = await Server.start(list(self._bundles.values()))
        return self._server


def _requests_in(reply: Object) -> Iterator[str]:
    notes = (event.get("message", "") for event in reply.get("explanation") or ())
    return (note.removeprefix(ASKING) for note in notes if note.startswith(f"{ASKING}{{"))


def _arguments(key: str) -> tuple[str, list[str]]:
    try:
        request = orjson.loads(key)
    except orjson.JSONDecodeError:
        request = None
    provider, keys = dig(request, "provider"), dig(request, "keys") or []
    if not (isinstance(provider, str) and isinstance(keys, list) and all(isinstance(each, str) for each in keys)):
        raise RuleError(f"external_data takes the name of a provider and a list of text keys, not {key}")
    return provider, keys
