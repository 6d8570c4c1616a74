"""A template's CEL, which runs as a ValidatingAdmissionPolicy whose parameter is the constraint."""

import asyncio
from typing import Literal

from ...admission.dynamic.environment import Environment
from ...admission.policies.policy import Policy
from ...cel.errors import CompileError
from ...cel.types import STRING
from ...gocompat.text import quote
from ...meta.objects import Object
from ..errors import RuleError
from ..model import Model
from ..rego.engine import Surroundings
from .review import Review

ENGINE = "K8sNativeValidation"
FailurePolicy = Literal["Fail", "Ignore"]
_RESERVED_PREFIX = "gatekeeper_internal_"
_GIVEN = {
    "anyObject": "object == null ? oldObject : object",
    "params": "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null",
}
_UNMET = "a match condition is false"


class Expression(Model):
    name: str = ""
    expression: str = ""
    message: str = ""
    message_expression: str = ""


class Source(Model):
    validations: list[Expression] = []
    variables: list[Expression] = []
    match_condition: list[Expression] = []  # Gatekeeper's spelling; it passes over `matchConditions`
    failure_policy: str = ""


class CelPolicy:
    def __init__(self, source: object, failure_policy: FailurePolicy) -> None:
        self._source = Source.parse(source, "source")
        self._failure_policy = self._source.failure_policy or failure_policy
        self._check()
        self._variables = _GIVEN | {variable.name: variable.expression for variable in self._source.variables}
        self._validations = self._policy([self._usable(validation) for validation in self._source.validations])
        # Unlike those of a policy, these conditions can use the variables.
        conditions = [{"expression": each.expression, "message": _UNMET} for each in self._source.match_condition]
        self._conditions = self._policy(conditions, "Fail")

    async def messages(self, review: Review, constraints: list[Object], surroundings: Surroundings) -> list[list[str]]:
        return await asyncio.to_thread(lambda: [self._judge(review, constraint) for constraint in constraints])

    def _judge(self, review: Review, constraint: Object) -> list[str]:
        request = review.request
        inputs = {
            "object": None if request["operation"] == "DELETE" else request["object"],
            "oldObject": request["oldObject"],
            "request": {"dryRun": False} | request | {"object": None, "oldObject": None},
            "params": constraint,
        }
        unmet = [failure.message for failure in self._conditions.validate(inputs, review.namespace)]
        if unmet:
            return [] if _UNMET in unmet or self._failure_policy == "Ignore" else unmet
        return [failure.message for failure in self._validations.validate(inputs, review.namespace)]

    def _usable(self, validation: Expression) -> Object:
        """Nothing has checked a messageExpression, and one that does not compile gives way to the plain message."""
        environment = Environment(params=True, authorizer=False).for_variable()
        try:
            for name, expression in self._variables.items():
                environment = environment.with_variable(name, environment.compile(expression).type)
            environment.compile(validation.message_expression, STRING)
        except CompileError:
            return validation.model_dump(exclude={"message_expression"})
        return validation.model_dump(by_alias=True)

    def _policy(self, validations: list[Object], failure_policy: str = "") -> Policy:
        spec = {
            "matchConstraints": {"resourceRules": []},
            "paramKind": {},
            "failurePolicy": failure_policy or self._failure_policy,
            "variables": [{"name": name, "expression": expression} for name, expression in self._variables.items()],
            "validations": validations,
        }
        return Policy({"metadata": {"name": ""}, "spec": spec})

    def _check(self) -> None:
        reserved = f"cannot have {quote(_RESERVED_PREFIX)} as a prefix"
        for name in (condition.name for condition in self._source.match_condition):
            if name.startswith(_RESERVED_PREFIX):
                raise RuleError(f"invalid match condition: {name} is not a valid match condition; {reserved}")
        for name in (variable.name for variable in self._source.variables):
            if name.startswith(_RESERVED_PREFIX):
                raise RuleError(f"invalid variable definition: {name} is not a valid variable; {reserved}")
            if name in _GIVEN:
                why = f"{name} an invalid variable name, {quote(name)} is a reserved keyword"
                raise RuleError(f"invalid variable definition: {why}")
        if self._failure_policy not in ("Fail", "Ignore"):
            raise RuleError(f"invalid failure policy: unrecognized failure policy: {self._failure_policy}")
