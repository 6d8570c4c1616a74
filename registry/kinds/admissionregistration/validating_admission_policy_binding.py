"""ValidatingAdmissionPolicyBinding."""

from ...admission.policies.plugin import ValidatingAdmissionPolicy
from ...meta.field import Errors, Path, duplicate, invalid
from ...meta.objects import Object
from ...meta.rules import one_of, present
from .binding import BindingStrategy


class ValidatingBindingStrategy(BindingStrategy):
    policies = ValidatingAdmissionPolicy.policies

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_actions(obj["spec"].get("validationActions") or [], Path("spec", "validationActions"))


def _validate_actions(actions: list[str], path: Path) -> Errors:
    seen = set()
    for index, action in enumerate(actions):
        yield from one_of(action, path[index], ("Audit", "Deny", "Warn"))
        if action in seen:
            yield duplicate(path[index], action)
        seen.add(action)
    if seen >= {"Deny", "Warn"}:
        why = "repeating the same validation failure information in the API response and headers serves no purpose"
        yield invalid(path, actions, f"must not contain both Deny and Warn ({why})")
    yield from present(actions, path, "at least one validation action is required")


ENDPOINTS = {"": ValidatingBindingStrategy}
