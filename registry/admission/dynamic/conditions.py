"""Running expressions about a request, and match conditions among them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...cel.errors import Cancelled, CompileError, EvalError, OutOfBudget
from ...cel.library.authorizer import Authorizer, ResourceCheck
from ...cel.meter import Meter
from ...cel.program import Program
from ...cel.types import BOOL
from ...gocompat.text import aggregate
from ...meta.objects import Object
from ...meta.users import Access, Decision
from ..plugin import Attributes
from .environment import Environment

_CONDITIONS_BUDGET = 2_500_000


class ExpressionFailed(Exception):
    """The failure policy decides what follows."""


def inputs_of(attributes: Attributes, review: Object, ask: Callable[[Access], Decision]) -> dict[str, Any]:
    resource, access = attributes.request.endpoint.resource, Access(attributes.request.user, "")
    target = replace(access, group=resource.group, resource=resource.plural, subresource=attributes.subresource)
    return {
        "object": review["object"],
        "oldObject": review["oldObject"],
        "request": review | {"uid": "", "object": None, "oldObject": None},
        "namespaceObject": None,
        "authorizer": Authorizer(ask, access),
        "authorizer.requestResource": ResourceCheck(
            ask, replace(target, namespace=attributes.namespace, name=attributes.name)
        ),
    }


def evaluate(program: Program, meter: Meter) -> Any:
    """Raises ExpressionFailed or OutOfBudget."""
    try:
        return program.run(meter)
    except (EvalError, Cancelled) as error:
        raise ExpressionFailed(f"expression '{program.text}' resulted in error: {error}") from None


def conditions_hold(conditions: Iterable[Object], environment: Environment, inputs: dict[str, Any]) -> bool:
    """One that is false outweighs any that fail. Raises ExpressionFailed."""
    meter, faults = Meter(_CONDITIONS_BUDGET), []
    meter.update(inputs)
    for condition in conditions:
        try:
            if evaluate(environment.compile(condition["expression"], BOOL), meter) is False:
                return False
        except ExpressionFailed as error:
            faults.append(str(error))
        except CompileError as error:
            faults.append(f"compilation error: {error}")
        except OutOfBudget as error:
            raise ExpressionFailed(str(error)) from None
    if faults:
        raise ExpressionFailed(aggregate(faults))
    return True
