"""One validating policy's expressions, and its verdict on a request."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ...cel.errors import Cancelled, CompileError, OutOfBudget
from ...cel.meter import Meter
from ...cel.program import Program
from ...cel.types import BOOL, NULL, STRING
from ...meta.objects import Object
from ..dynamic.conditions import ExpressionFailed, evaluate
from .base import BasePolicy


class Failure(NamedTuple):
    message: str
    reason: str = "Invalid"
    always_denies: bool = False  # whatever the binding's actions


class _Validation(NamedTuple):
    test: Program
    explanation: Program | None
    declared: Object


class _Programs(NamedTuple):
    validations: list[_Validation]
    annotations: list[Program]


class Policy(BasePolicy):
    def on_error(self, message: str, *, always_denies: bool = False) -> list[Failure]:
        return [] if self.ignores_errors else [Failure(message, always_denies=always_denies)]

    def validate(self, inputs: dict[str, Any], namespace: Object | None) -> list[Failure]:
        try:
            if not self.conditions_hold(inputs):
                return []
            inputs = inputs | {"namespaceObject": namespace}
            # Messages and annotations cannot ask the authorizer, not even through a variable.
            limited = self.meter({name: value for name, value in inputs.items() if not name.startswith("authorizer")})
            return [*self._validate(self.meter(inputs), limited), *self._annotate(limited)]
        except (ExpressionFailed, OutOfBudget) as error:
            return self.on_error(str(error))
        except CompileError as error:
            return self.on_error(f"compilation error: {error}")

    @cached_property
    def _programs(self) -> _Programs:
        environment = self.environment
        for_messages = replace(environment, authorizer=False)
        validations = [
            _Validation(
                environment.compile(declared["expression"], BOOL),
                for_messages.compile(text, STRING) if (text := declared.get("messageExpression")) else None,
                declared,
            )
            for declared in self.spec.get("validations", ())
        ]
        values = (annotation["valueExpression"] for annotation in self.spec.get("auditAnnotations", ()))
        return _Programs(validations, [environment.compile(text, STRING, NULL) for text in values])

    def _validate(self, meter: Meter, for_messages: Meter) -> Iterator[Failure]:
        for validation in self._programs.validations:
            try:
                if evaluate(validation.test, meter) is not True:
                    yield Failure(_message(validation, for_messages), validation.declared.get("reason", "Invalid"))
            except ExpressionFailed as error:
                yield from self.on_error(str(error))

    def _annotate(self, meter: Meter) -> Iterator[Failure]:
        """There is no audit log to take the values, but an expression that fails still denies the request."""
        for program in self._programs.annotations:
            try:
                evaluate(program, meter)
            except ExpressionFailed as error:
                yield from self.on_error(str(error), always_denies=True)


def _message(validation: _Validation, meter: Meter) -> str:
    declared = validation.declared
    try:
        computed = validation.explanation.message(meter) if validation.explanation else ""
    except Cancelled:
        computed = ""
    return computed or declared.get("message", "").strip() or f"failed expression: {declared['expression'].strip()}"
