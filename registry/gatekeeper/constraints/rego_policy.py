"""A template's Rego: its input, and the messages in its `violation`."""

from dataclasses import dataclass
from typing import Any

from ...meta.objects import Object, dig
from ..errors import RuleError
from ..model import Model
from ..rego.bundle import Bundle
from ..rego.engine import Engine, Surroundings
from .review import Review

ENGINE = "Rego"


class Source(Model):
    rego: str
    libs: list[str] = []
    version: str = "v0"


@dataclass(frozen=True)
class RegoPolicy:
    engine: Engine
    bundle: Bundle

    @classmethod
    async def compile(cls, source: object, engine: Engine) -> "RegoPolicy":
        given = Source.parse(source, "source")
        return cls(engine, await engine.compile(given.rego, given.libs, given.version))

    async def messages(self, review: Review, constraints: list[Object], surroundings: Surroundings) -> list[list[str]]:
        """A policy that fails is violated, with the error as the message."""
        request = review.request | {"namespaceObject": review.namespace}
        if request["operation"] == "DELETE":
            request["object"] = request["oldObject"]
        inputs = [{"review": request, "parameters": dig(each, "spec", "parameters") or {}} for each in constraints]
        try:
            return [_messages(found) for found in await self.engine.violations(self.bundle, inputs, surroundings)]
        except RuleError as error:
            return [[str(error)] for _ in constraints]


def _messages(violations: list[Any]) -> list[str]:
    """Violations that differ in neither `msg` nor `details` are one."""
    distinct = {
        (repr(found["msg"]), repr(found.get("details", {}))): found["msg"]
        for found in violations
        if isinstance(found, dict) and "msg" in found
    }
    if wrong := [text for (text, _), message in distinct.items() if not isinstance(message, str)]:
        raise RuleError(f"extracting message binding: msg must be a string, not {wrong[0]}")
    return list(distinct.values())
