"""MutatingAdmissionPolicy."""

from dataclasses import replace

from ...admission.dynamic.environment import Environment
from ...admission.policies.patches import PATCH_TYPES
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import each, present, present_and_one_of
from ...rest.printers import AGE, NAME, Column
from .expressions import validate_conditions_and_variables, validate_expression
from .mutating import MutatingVersions, validate_operations
from .policy import PolicyStrategy

_SPEC = Path("spec")


class MutatingPolicyStrategy(MutatingVersions, PolicyStrategy):
    columns = (NAME, Column("Mutations", "integer"), Column("ParamKind"), AGE)
    counted = "mutations"

    def validate(self, obj: Object) -> Errors:
        spec, mutations = obj["spec"], obj["spec"].get("mutations")
        yield from super().validate(obj)
        yield from validate_operations(spec, "matchConstraints")
        environment = yield from validate_conditions_and_variables(spec, _SPEC, self.features)
        environment = replace(environment.for_variable(), mutation=True)
        yield from present(mutations, _SPEC / "mutations", "mutations must contain at least one item")
        yield from each(mutations, _SPEC / "mutations", lambda each, path: _validate_mutation(each, path, environment))
        policy = spec.get("reinvocationPolicy")
        yield from present_and_one_of(policy, _SPEC / "reinvocationPolicy", ("IfNeeded", "Never"))


def _validate_mutation(mutation: Object, path: Path, environment: Environment) -> Errors:
    name = mutation["patchType"]
    yield from present_and_one_of(name, path / "patchType", PATCH_TYPES)
    if name not in PATCH_TYPES:
        return
    field, result, _ = PATCH_TYPES[name]
    if field not in mutation:
        yield required(path / field, f"must be specified when patchType is {name}")
    else:
        yield from validate_expression(mutation[field].get("expression", ""), path / field, environment, result)
    for other, _, _ in PATCH_TYPES.values():
        if other != field and other in mutation:
            yield invalid(path / other, f"{{{other}}}", f"must not be specified when patchType is {name}")


ENDPOINTS = {"": MutatingPolicyStrategy}
