"""One policy's expressions, and its verdict on a request."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ...cel.errors import Cancelled, CompileError, EvalError, OutOfBudget
from ...cel.meter import Meter
from ...cel.program import Program
from ...cel.types import BOOL, NULL, STRING
from ...cel.values import Lazy
from ...gocompat.text import quote
from ...meta.objects import Object
from ..dynamic.conditions import ExpressionFailed, conditions_hold, evaluate
from ..dynamic.environment import Environment
from ..dynamic.matching import Criteria


class Failure(NamedTuple):
    message: str
    reason: str = "Invalid"
    always_denies: bool = False  # whatever the binding's actions


class _Validation(NamedTuple):
    test: Program
    explanation: Program | None
    declared: Object


class _Programs(NamedTuple):
    variables: dict[str, Program]
    validations: list[_Validation]
    annotations: list[Program]


class Policy:
    def __init__(self, obj: Object) -> None:
        self.name: str = obj["metadata"]["name"]
        self.spec: Object = obj["spec"]
        match = self.spec["matchConstraints"]
        self.criteria = Criteria(match, match["resourceRules"], match.get("excludeResourceRules", ()))
        self._environment = Environment(params="paramKind" in self.spec)

    def on_error(self, message: str, *, always_denies: bool = False) -> list[Failure]:
        return [] if self.spec["failurePolicy"] == "Ignore" else [Failure(message, always_denies=always_denies)]

    def validate(self, inputs: dict[str, Any], namespace: Object | None) -> list[Failure]:
        try:
            if not conditions_hold(self.spec.get("matchConditions", ()), self._environment, inputs):
                return []
            inputs = inputs | {"namespaceObject": namespace}
            # Messages and annotations cannot ask the authorizer, not even through a variable.
            limited = self._meter({name: value for name, value in inputs.items() if not name.startswith("authorizer")})
            return [*self._validate(self._meter(inputs), limited), *self._annotate(limited)]
        except (ExpressionFailed, OutOfBudget) as error:
            return self.on_error(str(error))
        except CompileError as error:
            return self.on_error(f"compilation error: {error}")

    def _meter(self, inputs: dict[str, Any]) -> Meter:
        meter = Meter()
        meter.update(inputs, variables=_Variables(self._programs.variables, meter))
        return meter

    @cached_property
    def _programs(self) -> _Programs:
        environment, variables = self._environment, {}
        for variable in self.spec.get("variables", ()):
            program = variables[variable["name"]] = environment.for_variable().compile(variable["expression"])
            environment = environment.with_variable(variable["name"], program.type)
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
        return _Programs(variables, validations, [environment.compile(text, STRING, NULL) for text in values])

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


class _Variables(Lazy):
    """Each is worked out at most once, and only if it is used."""

    __slots__ = ("_faults", "_meter", "_programs")

    def __init__(self, programs: dict[str, Program], meter: Meter) -> None:
        self._programs, self._meter = programs, meter
        self._faults: dict[str, str] = {}

    def __missing__(self, name: str) -> Any:
        if name not in self._faults:
            try:
                self[name] = self._programs[name].run_within(self._meter)
                return self[name]
            except (EvalError, Cancelled) as error:
                self._faults[name] = f"composited variable {quote(name)} fails to evaluate: {error}"
        raise EvalError(self._faults[name])

    def has(self, name: str) -> bool:
        return name in self._programs

    def whole(self) -> Object:
        return {name: self[name] for name in self._programs}
