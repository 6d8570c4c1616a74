"""Runs the selector of a DeviceClass or a ResourceClaim on a device."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..meta.objects import Object
from .errors import Cancelled, CompileError, EvalError, OutOfBudget
from .library.quantity import parse_quantity
from .library.semver import parse_semver
from .meter import Meter
from .program import Program
from .types import DYN


class SelectorFailed(Exception):
    """It gave no answer for a device."""


class _Domains(dict[str, Object]):
    """A domain of which a device says nothing is empty, and not missing."""

    kind = "map"

    def __missing__(self, domain: str) -> Object:
        return {}

    def get(self, domain: str, _: Any = None, /) -> Object:
        return self[domain]


def selects(expression: str, driver: str, device: Object) -> bool:
    """Raises SelectorFailed."""

    def attribute(held: Object) -> Any:
        return parse_semver(held["version"]) if "version" in held else next(iter(held.values()))

    meter = Meter()
    try:
        meter["device"] = {
            "driver": driver,
            "allowMultipleAllocations": device.get("allowMultipleAllocations", False),
            "attributes": _domains(driver, device.get("attributes", {}), attribute),
            "capacity": _domains(driver, device.get("capacity", {}), lambda held: parse_quantity(held["value"])),
        }
        verdict = _compiled(expression).run(meter)
    except (Cancelled, CompileError, EvalError, OutOfBudget) as error:
        raise SelectorFailed(str(error)) from None
    if not isinstance(verdict, bool):
        raise SelectorFailed("CEL result could not be converted to bool")
    return verdict


@lru_cache(256)
def _compiled(expression: str) -> Program:
    """Its types were checked when it was stored."""
    return Program(expression, {"device": DYN}, bindings=True)


def _domains(driver: str, entries: Object, value_of: Callable[[Object], Any]) -> _Domains:
    domains = _Domains()
    for qualified, held in entries.items():
        domain, _, name = qualified.rpartition("/")
        domains.setdefault(domain or driver, {})[name] = value_of(held)
    return domains
