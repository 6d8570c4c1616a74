"""Which validating policies a request meets, with which parameters, and what follows from their verdicts."""

from collections.abc import Collection
from typing import NamedTuple

from ...meta.errors import ApiError
from ...meta.objects import Object
from ..dynamic.conditions import inputs_of
from ..dynamic.lookups import Lookups
from ..dynamic.review import describe
from ..plugin import Attributes
from .base import namespace_of
from .bindings import Binding
from .parameters import Misconfigured, find_parameters, parameter_resource
from .policy import Failure, Policy

_CODES = {"Forbidden": 403, "RequestEntityTooLarge": 413, "Invalid": 422}


class _Denial(NamedTuple):
    by: str
    failure: Failure


def policies_of(objects: Collection[Object]) -> list[Policy]:
    return sorted(map(Policy, objects), key=lambda policy: policy.name)


async def enforce(
    policies: list[Policy], bindings: dict[str, list[Binding]], attributes: Attributes, lookups: Lookups
) -> None:
    """Every policy has its say, since each may warn. The first denial is the answer."""
    denials = []
    for policy in policies:
        if policy.name in bindings:
            denials += await _consult(policy, bindings[policy.name], attributes, lookups)
    if denials:
        by, failure = denials[0]
        message = f"{by} denied request: {failure.message}"
        error = attributes.forbid(message, [{"message": message}])
        raise ApiError(_CODES[failure.reason], failure.reason, error.message, error.details)


async def _consult(policy: Policy, bindings: list[Binding], attributes: Attributes, lookups: Lookups) -> list[_Denial]:
    title = f"ValidatingAdmissionPolicy '{policy.name}'"
    try:
        endpoint = policy.criteria.match(attributes, lookups)
        if endpoint is None:
            return []
        source = parameter_resource(lookups.catalog, policy.spec.get("paramKind"))
    except (ApiError, Misconfigured) as error:
        return [_Denial(title, failure) for failure in policy.on_error(f"failed to configure policy: {error}")]
    denials: list[_Denial] = []
    inputs = None
    for binding in bindings:
        by = f"{title} with binding '{binding.name}'"
        try:
            if not binding.criteria.match(attributes, lookups):
                continue
            parameters = await find_parameters(
                lookups.informer, source, binding.spec.get("paramRef"), attributes.namespace
            )
        except (ApiError, Misconfigured) as error:
            denials += (_Denial(by, failure) for failure in policy.on_error(f"failed to configure binding: {error}"))
            continue
        inputs = inputs or inputs_of(attributes, await describe(attributes, endpoint), lookups.authorizer.decide)
        actions, namespace = binding.spec["validationActions"], namespace_of(attributes, lookups)
        for failure in (
            failure for each in parameters for failure in policy.validate(inputs | {"params": each}, namespace)
        ):
            if "Deny" in actions or failure.always_denies:
                denials.append(_Denial(by, failure))
            elif "Warn" in actions:
                attributes.request.warnings.append(f"Validation failed for {by}: {failure.message}")
    return denials
