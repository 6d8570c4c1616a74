"""The rules on one node of a schema, compiled."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

import orjson

from ..meta.objects import Object
from ..schema.structural.structure import RULES
from ..versions.features import Features
from .errors import CompileError
from .estimate import estimate_cost
from .field_path import resolve_field_path
from .library import withheld_functions
from .program import Program
from .schemas import type_of
from .types import BOOL, STRING, Type, optional_of


@dataclass(slots=True)
class Expression:
    """It has a program or a fault."""

    program: Program | None = None
    fault: str = ""
    cost: int = 0


class Rule:
    def __init__(self, declared: Object, schema: Object, own_type: Type, withheld: frozenset[str]) -> None:
        self._withheld = withheld
        self.declared = declared
        self.optional_old = bool(declared.get("optionalOldSelf"))
        self._variables = {"self": own_type, "oldSelf": optional_of(own_type) if self.optional_old else own_type}
        self.test = self._compile(declared["rule"], BOOL, "", "cel expression must evaluate to a bool")
        self.is_transition = bool(self.test.program and self.test.program.uses("oldSelf"))
        self.explanation = Expression()
        if self.test.program and (text := declared.get("messageExpression")):
            prefix = "messageExpression "
            self.explanation = self._compile(text, STRING, prefix, f"{prefix}must evaluate to a string")
        self.field_path = ""
        if declared.get("fieldPath"):
            with suppress(ValueError):
                self.field_path = str(resolve_field_path(declared["fieldPath"], schema)[0])

    @property
    def title(self) -> str:
        return str(self.declared.get("message") or self.declared["rule"]).strip()

    def _compile(self, text: str, wanted: Type, prefix: str, otherwise: str) -> Expression:
        try:
            program = Program(text, self._variables, withheld=self._withheld)
        except CompileError as error:
            return Expression(fault=prefix + (str(error).removeprefix("program ") if prefix else str(error)))
        if program.type != wanted:
            return Expression(fault=otherwise)
        return Expression(program, cost=estimate_cost(program.tree, self._variables["self"]))


@dataclass(frozen=True)
class _Content:
    """A schema as a cache's key."""

    digest: bytes
    schema: Object = field(compare=False)


def compile_rules(schema: Object, written_in: Features | None = None) -> list[Rule] | None:
    """None if rules cannot see the node. Equal schemas share their rules, across versions and clusters."""
    withheld = withheld_functions(written_in, str(schema[RULES])) if written_in else frozenset()
    return _compile(_Content(blake2b(orjson.dumps(schema)).digest(), schema), withheld)


@lru_cache(maxsize=1024)
def _compile(content: _Content, withheld: frozenset[str]) -> list[Rule] | None:
    own_type = type_of(content.schema)
    return (
        [Rule(declared, content.schema, own_type, withheld) for declared in content.schema[RULES]] if own_type else None
    )
