"""Selectors of devices, in resource.k8s.io: what they may name, and whether one is valid."""

from ..meta.field import FieldError, Path, forbidden, invalid
from ..versions.features import Features
from .errors import CompileError
from .types import ANY, BOOL, STRING, Type, map_of

_MAX_COST = 1_000_000
_MAX_ENTRIES = 32


def _by_domain(value: Type) -> Type:
    by_name = map_of(Type(STRING.name, bound=32), value, _MAX_ENTRIES)
    return map_of(Type(STRING.name, bound=63), by_name, _MAX_ENTRIES)


_DEVICE = Type(
    "kubernetes.DRADevice",
    fields={
        "driver": Type(STRING.name, bound=63),
        "attributes": _by_domain(Type(ANY.name, bound=64)),
        "capacity": _by_domain(Type("kubernetes.Quantity")),
    },
)
_SHARED_DEVICE = Type(_DEVICE.name, fields={**(_DEVICE.fields or {}), "allowMultipleAllocations": BOOL})


def check_selector(expression: str, path: Path, features: Features) -> list[FieldError]:
    from .estimate import estimate_cost
    from .library import withheld_functions
    from .program import Program

    device = _SHARED_DEVICE if features.on("DRAConsumableCapacity") else _DEVICE
    try:
        program = Program(
            expression, {"device": device}, bindings=True, withheld=withheld_functions(features, expression)
        )
    except CompileError as error:
        return [invalid(path, expression, str(error))]
    if program.type not in (BOOL, ANY):
        return [invalid(path, expression, f"must evaluate to bool or the unknown type, not {program.type.full_name}")]
    is_too_costly = estimate_cost(program.tree, device) > _MAX_COST
    return [forbidden(path, "too complex, exceeds cost limit")] if is_too_costly else []
