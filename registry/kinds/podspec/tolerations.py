"""Tolerations."""

from dataclasses import replace

from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid, not_supported
from ...meta.objects import Object
from ...meta.rules import each, formatted_if_set, one_of, remembered

TAINT_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
_OPERATORS = ("Equal", "Exists", "Lt", "Gt")


@remembered
def validate_tolerations(tolerations: list[Object] | None, path: Path) -> list[FieldError]:
    return each(tolerations, path, _validate_toleration)


def _validate_toleration(toleration: Object, path: Path) -> Errors:
    key, operator, value = toleration.get("key"), toleration.get("operator", ""), toleration.get("value", "")
    yield from formatted_if_set(key, path / "key", names.qualified_name)
    if not key and operator != "Exists":
        why = 'operator must be Exists when `key` is empty, which means "match all values and all keys"'
        yield invalid(path / "operator", operator, why)
    if "tolerationSeconds" in toleration and (effect := toleration.get("effect", "")) != "NoExecute":
        yield invalid(path / "effect", effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
    if operator == "Exists":
        if value:
            yield invalid(path / "operator", value, "value must be empty when `operator` is 'Exists'")
    elif operator in ("Lt", "Gt"):  # since 1.35 they are said to be supported, though their gate is off
        refusal, later = (not_supported(path / "operator", operator, _OPERATORS[:count]) for count in (2, 4))
        yield replace(refusal, detail=names.Revised(refusal.detail, later.detail))
    elif operator not in ("Equal", ""):
        yield not_supported(path / "operator", operator, _OPERATORS[:2])
    elif faults := names.label_value(value):
        yield invalid(path / "operator", value, ";".join(faults))
    yield from one_of(toleration.get("effect"), path / "effect", TAINT_EFFECTS)
