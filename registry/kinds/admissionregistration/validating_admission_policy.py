"""ValidatingAdmissionPolicy."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.jsonpath import JsonPath
from ...meta.metadata import validate_conditions
from ...meta.objects import Object, dig, split_api_version
from ...meta.rules import each, one_of, present
from ...meta.users import User
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import StatusStrategy, keep_metadata, set_defaults
from .base import ParameterizedStrategy
from .expressions import validate_expressions
from .matching import FAILURE_POLICIES, default_matching, validate_match_resources
from .parameters import policy_refusal

_SPEC = Path("spec")


class PolicyStrategy(ParameterizedStrategy):
    reset_fields = FieldSet.of("status")
    columns = (NAME, Column("Validations", "integer"), Column("ParamKind"), AGE)
    guarded = ("paramKind",)

    def default(self, obj: Object) -> None:
        set_defaults(obj["spec"], failurePolicy="Fail")
        default_matching(obj["spec"].get("matchConstraints"))

    def refusal(self, user: User, spec: Object) -> str:
        return policy_refusal(self.lookups, user, spec["paramKind"])

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from one_of(spec["failurePolicy"], _SPEC / "failurePolicy", FAILURE_POLICIES)
        if "paramKind" in spec:
            yield from _validate_api_version(
                spec["paramKind"].get("apiVersion", ""), _SPEC / "paramKind" / "apiVersion"
            )
            yield from _validate_kind(spec["paramKind"].get("kind", ""), _SPEC / "paramKind" / "kind")
        if (match := spec.get("matchConstraints")) is None:
            yield required(_SPEC / "matchConstraints")
        else:
            yield from validate_match_resources(match, _SPEC / "matchConstraints")
            yield from present(match.get("resourceRules"), _SPEC / "matchConstraints" / "resourceRules")
        yield from validate_expressions(obj["metadata"].get("name", ""), spec, _SPEC, self.features)

    def cells(self, obj: Object, now: float) -> list[Any]:
        kind = obj["spec"].get("paramKind")
        shown = f"{kind['apiVersion']}/{kind['kind']}" if kind else "<unset>"
        return [obj["metadata"]["name"], len(obj["spec"].get("validations", ())), shown, age(obj, now)]


class PolicyStatusStrategy(StatusStrategy):
    reset_fields = FieldSet.of("metadata", "spec")
    allow_unconditional_update = False

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        assert old is not None
        obj["spec"] = old["spec"]
        keep_metadata(obj, old)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        warnings = dig(obj, "status", "typeChecking", "expressionWarnings")
        yield from each(warnings, Path("status", "typeChecking", "expressionWarnings"), _validate_warning)
        yield from validate_conditions(dig(obj, "status", "conditions"), Path("status", "conditions"))


def _validate_api_version(text: str, path: Path) -> Errors:
    group, version = split_api_version(text)
    if not text:
        yield required(path)
    elif "/" in group:
        yield invalid(path, text, f"unexpected GroupVersion string: {text}")
    else:
        if group and (faults := names.dns_subdomain(group)):
            yield invalid(path, group, ",".join(faults))
        if not version:
            yield invalid(path, text, "version must be specified")
        elif faults := names.dns_1035_label(version):
            yield invalid(path, version, ",".join(faults))


def _validate_kind(kind: str, path: Path) -> Errors:
    if not kind:
        yield required(path)
    elif faults := names.dns_1035_label(kind.lower()):
        yield invalid(path, kind, f"may have mixed case, but should otherwise match: {','.join(faults)}")


def _validate_warning(warning: Object, path: Path) -> Errors:
    yield from present(warning["warning"], path / "warning")
    reference = warning["fieldRef"].strip()
    yield from present(reference, path / "fieldRef")
    try:
        JsonPath(reference)
    except ValueError as error:
        yield invalid(path / "fieldRef", reference, f"invalid JSONPath: {error}")


ENDPOINTS = {"": PolicyStrategy, "status": PolicyStatusStrategy}
