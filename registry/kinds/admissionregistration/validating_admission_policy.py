"""ValidatingAdmissionPolicy."""

from ...fieldmanager.fieldset import FieldSet
from ...meta.field import Errors, Path, invalid
from ...meta.jsonpath import JsonPath
from ...meta.metadata import validate_conditions
from ...meta.objects import Object, dig
from ...meta.rules import each, present
from ...rest.printers import AGE, NAME, Column
from ...rest.strategy import StatusStrategy, keep_metadata
from .expressions import validate_expressions
from .policy import PolicyStrategy

_SPEC = Path("spec")


class ValidatingPolicyStrategy(PolicyStrategy):
    reset_fields = FieldSet.of("status")
    columns = (NAME, Column("Validations", "integer"), Column("ParamKind"), AGE)
    counted = "validations"

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from validate_expressions(obj["metadata"].get("name", ""), obj["spec"], _SPEC, self.features)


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


def _validate_warning(warning: Object, path: Path) -> Errors:
    yield from present(warning["warning"], path / "warning")
    reference = warning["fieldRef"].strip()
    yield from present(reference, path / "fieldRef")
    try:
        JsonPath(reference)
    except ValueError as error:
        yield invalid(path / "fieldRef", reference, f"invalid JSONPath: {error}")


ENDPOINTS = {"": ValidatingPolicyStrategy, "status": PolicyStatusStrategy}
