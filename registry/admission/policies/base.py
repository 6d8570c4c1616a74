"""What both kinds of policy have: criteria, match conditions and variables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ...cel.errors import Cancelled, EvalError
from ...cel.meter import Meter
from ...cel.program import Program
from ...cel.values import Lazy
from ...gocompat.text import quote
from ...meta.objects import Object
from ..dynamic.conditions import conditions_hold
from ..dynamic.environment import Environment
from ..dynamic.lookups import Lookups
from ..dynamic.matching import Criteria
from ..namespace_lifecycle import existing_namespace
from ..plugin import Attributes


class BasePolicy:
    def __init__(self, obj: Object) -> None:
        self.name: str = obj["metadata"]["name"]
        self.spec: Object = obj["spec"]
        match = self.spec["matchConstraints"]
        self.criteria = Criteria(match, match["resourceRules"], match.get("excludeResourceRules", ()))
        self.ignores_errors = self.spec["failurePolicy"] == "Ignore"
        self._environment = Environment(params="paramKind" in self.spec)

    def conditions_hold(self, inputs: dict[str, Any]) -> bool:
        """Raises ExpressionFailed."""
        return conditions_hold(self.spec.get("matchConditions", ()), self._environment, inputs)

    @property
    def environment(self) -> Environment:
        """With the variables. Raises CompileError."""
        return self._variables[0]

    def meter(self, inputs: Mapping[str, Any]) -> Meter:
        meter = Meter()
        meter.update(inputs, variables=_Variables(self._variables[1], meter))
        return meter

    @cached_property
    def _variables(self) -> tuple[Environment, dict[str, Program]]:
        environment, programs = self._environment, {}
        for variable in self.spec.get("variables", ()):
            program = programs[variable["name"]] = environment.for_variable().compile(variable["expression"])
            environment = environment.with_variable(variable["name"], program.type)
        return environment, programs


def namespace_of(attributes: Attributes, lookups: Lookups) -> Object | None:
    return existing_namespace(attributes, lookups.informer) if attributes.request.endpoint.resource.namespaced else None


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
