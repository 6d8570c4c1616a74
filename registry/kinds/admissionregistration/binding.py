"""What both kinds of binding have in common."""

from typing import Any

from ...meta import names
from ...meta.field import Errors, Path, forbidden, required
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object
from ...meta.rules import formatted_if_set, present_and_formatted, present_and_one_of
from ...meta.selectors import format_label_selector
from ...meta.users import User
from ...rest.printers import AGE, NAME, Column, age
from .base import ParameterizedStrategy
from .matching import default_matching, validate_match_resources
from .parameters import binding_refusal

_SPEC = Path("spec")
_EXCLUSIVE = "name and selector are mutually exclusive"


class BindingStrategy(ParameterizedStrategy):
    columns = (NAME, Column("PolicyName"), Column("ParamRef"), AGE)
    guarded = ("paramRef", "policyName")
    policies: str  # the resource that it binds

    def default(self, obj: Object) -> None:
        default_matching(obj["spec"].get("matchResources"))

    def refusal(self, user: User, spec: Object) -> str:
        return binding_refusal(self.lookups, user, spec, self.policies)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from present_and_formatted(spec.get("policyName"), _SPEC / "policyName", names.dns_subdomain)
        if "paramRef" in spec:
            yield from _validate_reference(spec["paramRef"], _SPEC / "paramRef")
        if "matchResources" in spec:
            yield from validate_match_resources(spec["matchResources"], _SPEC / "matchResources")

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        return [obj["metadata"]["name"], spec["policyName"], _describe(spec.get("paramRef")), age(obj, now)]


def _describe(reference: Object | None) -> str:
    if reference is None:
        return "<unset>"
    if "name" in reference:
        return f"{reference.get('namespace', '*')}/{reference['name']}"
    return format_label_selector(reference["selector"])


def _validate_reference(reference: Object, path: Path) -> Errors:
    name, selector = reference.get("name"), reference.get("selector")
    both = name and selector is not None
    yield from formatted_if_set(name, path / "name", names.path_segment)
    if both:
        yield forbidden(path / "name", _EXCLUSIVE)
    yield from validate_label_selector(selector, path / "selector")
    if both:
        yield forbidden(path / "selector", _EXCLUSIVE)
    if not name and selector is None:
        yield required(path, "one of name or selector must be specified")
    action = reference.get("parameterNotFoundAction")
    yield from present_and_one_of(action, path / "parameterNotFoundAction", ("Deny", "Allow"))
