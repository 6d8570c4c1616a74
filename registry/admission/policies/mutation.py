"""Which mutating policies a request meets, with which parameters, and running them in turn."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from ...catalog.resource import Endpoint
from ...cel.errors import CompileError, OutOfBudget
from ...gocompat.text import quote
from ...meta.errors import ApiError
from ...meta.objects import Object, dig, same
from ...schema.scheme import Codec
from ..dynamic.conditions import ExpressionFailed, evaluate, inputs_of
from ..dynamic.lookups import Lookups
from ..dynamic.reinvocation import Turns
from ..dynamic.review import describe, replace_object
from ..plugin import Attributes
from .base import BasePolicy, namespace_of
from .bindings import Binding
from .parameters import Misconfigured, find_parameters, parameter_resource
from .patches import PATCH_TYPES


class _Invocation(NamedTuple):
    policy: BasePolicy
    binding: Binding
    params: Object | None
    endpoint: Endpoint

    @property
    def key(self) -> tuple[str | None, ...]:
        return self.policy.name, self.binding.name, dig(self.params, "metadata", "name")


def policies_of(objects: Collection[Object]) -> list[BasePolicy]:
    return sorted(map(BasePolicy, objects), key=lambda policy: policy.name)


def _require_requested_version(patched: Codec, requested: Codec) -> None:
    """The real server fails to convert a patched object of a built-in kind back from an equivalent version."""
    if patched.typed and patched.api_version != requested.api_version:
        source, target = (f"{each.api_version.rpartition('/')[2]}.{each.kind}" for each in (patched, requested))
        raise ExpressionFailed(f"converting ({source}) to ({target}): unknown conversion")


class Mutation:
    """One pass of one request."""

    def __init__(self, attributes: Attributes, lookups: Lookups) -> None:
        self._attributes, self._lookups = attributes, lookups
        self._denials: list[tuple[str, str]] = []  # reasons and messages
        self._has_patched = False

    async def run(self, policies: list[BasePolicy], bindings: dict[str, list[Binding]]) -> None:
        """All are matched against the object as it came, and all run even after one has failed."""
        bound = (policy for policy in policies if policy.name in bindings)
        if invocations := [each for policy in bound for each in await self._match(policy, bindings[policy.name])]:
            await self._invoke_in_turn(invocations)
        if self._denials:
            reason, message = self._denials[0]
            details = self._attributes.forbid("", [{"message": each} for _, each in self._denials]).details
            raise ApiError(403, reason, message, details)

    def _fail(self, policy: BasePolicy, binding: Binding | None, why: str, reason: str = "Forbidden") -> None:
        if not policy.ignores_errors:
            by = f"'{policy.name}' with binding '{binding.name}'" if binding else quote(policy.name)
            self._denials.append((reason, f"policy {by} denied request: {why}"))

    async def _match(self, policy: BasePolicy, bindings: list[Binding]) -> list[_Invocation]:
        attributes, lookups = self._attributes, self._lookups
        try:
            if (endpoint := policy.criteria.match(attributes, lookups)) is None:
                return []
            source = parameter_resource(lookups.catalog, policy.spec.get("paramKind"))
        except (ApiError, Misconfigured) as error:
            self._fail(policy, None, f"failed to configure policy: {error}")
            return []
        invocations: list[_Invocation] = []
        for binding in bindings:
            try:
                if binding.criteria.match(attributes, lookups):
                    reference = binding.spec.get("paramRef")
                    found = await find_parameters(lookups.informer, source, reference, attributes.namespace)
                    invocations += (_Invocation(policy, binding, params, endpoint) for params in found)
            except (ApiError, Misconfigured) as error:
                self._fail(policy, binding, f"failed to configure binding: {error}")
        return invocations

    async def _invoke_in_turn(self, invocations: list[_Invocation]) -> None:
        attributes, namespace = self._attributes, namespace_of(self._attributes, self._lookups)
        turns = Turns.begin_pass(__name__, attributes)
        for invocation in invocations:
            if not await self._conditions_hold(invocation) or turns.skips(invocation.key, attributes):
                continue
            before = attributes.obj
            for mutation in invocation.policy.spec["mutations"]:
                await self._mutate(invocation, mutation, namespace)
            if not same(before, attributes.obj):
                turns.note_change(attributes)
            if invocation.policy.spec["reinvocationPolicy"] == "IfNeeded":
                turns.content.add(invocation.key)
        if self._has_patched:  # for the real server this is a change, even one that only its author could have missed
            turns.note_change(attributes)
        turns.end_pass(attributes)

    async def _inputs(self, invocation: _Invocation) -> dict[str, Any]:
        review = await describe(self._attributes, invocation.endpoint)
        return inputs_of(self._attributes, review, self._lookups.authorizer.decide) | {"params": invocation.params}

    async def _conditions_hold(self, invocation: _Invocation) -> bool:
        policy = invocation.policy
        try:
            return "matchConditions" not in policy.spec or policy.conditions_hold(await self._inputs(invocation))
        except ExpressionFailed as error:
            self._fail(policy, invocation.binding, str(error), "Invalid")
            return False

    async def _mutate(self, invocation: _Invocation, mutation: Object, namespace: Object | None) -> None:
        """Each mutation sees the result of the last, also through the variables."""
        policy, patch_type = invocation.policy, PATCH_TYPES[mutation["patchType"]]
        inputs: dict[str, Any] = await self._inputs(invocation) | {"namespaceObject": namespace}
        try:
            environment = replace(policy.environment.for_variable(), mutation=True)
            program, meter = environment.compile(mutation[patch_type.field]["expression"]), policy.meter(inputs)
            patched = patch_type.apply(evaluate(program, meter), meter, inputs["object"], invocation.endpoint.codec)
            _require_requested_version(invocation.endpoint.codec, self._attributes.request.endpoint.codec)
        except (CompileError, ExpressionFailed, OutOfBudget) as error:
            self._fail(policy, invocation.binding, str(error), "Invalid")
        else:
            await replace_object(self._attributes, invocation.endpoint, patched)
            self._has_patched = True
