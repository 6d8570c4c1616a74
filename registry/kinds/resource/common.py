"""Rules that several kinds of dynamic resource allocation share: names, selectors and drivers' own data."""

from collections.abc import Callable, Iterable
from typing import Any

from ...cel.devices import check_selector
from ...gocompat.text import dump_json
from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid, required, too_long
from ...meta.objects import Object
from ...meta.rules import at_most_bytes, at_most_items, each, formatted, present
from ..podspec.storage_sources import validate_csi_driver_name

MAX_ITEMS = 32  # of most lists in this group
MAX_POOL_BYTES = 253
MAX_ID_BYTES = 32
MAX_EXPRESSION_BYTES = MAX_DATA_BYTES = 10 * 1024


def limited_list(
    items: list[Any] | None, path: Path, rule: Callable[[Any, Path], Iterable[FieldError]], limit: int = MAX_ITEMS
) -> list[FieldError]:
    return each(items, path, rule) + at_most_items(items, path, limit)


def validate_pool_name(name: str, path: Path) -> Errors:
    yield from present(name, path)
    yield from at_most_bytes(name, path, MAX_POOL_BYTES)
    for part in name.split("/") if name else ():
        yield from formatted(part, path, names.dns_subdomain)


def validate_attribute_name(name: str, path: Path) -> Errors:
    """An identifier, after an optional `domain/`. The real server lets a name with more slashes pass."""
    domain, slash, identifier = name.rpartition("/")
    if "/" in domain:
        return
    if domain:
        yield from validate_csi_driver_name(domain, path)
    elif slash:
        yield required(path, "the domain must not be empty")
    if identifier:
        yield from at_most_bytes(identifier, path, MAX_ID_BYTES)
        yield from formatted(identifier, path, names.c_identifier)
    else:
        yield required(path, "the name must not be empty" if slash else "name required")


def validate_selector(selector: Object, path: Path) -> list[FieldError]:
    if "cel" not in selector:
        return [required(path / "cel")]
    expression, path = selector["cel"]["expression"], path / "cel" / "expression"
    return at_most_bytes(expression, path, MAX_EXPRESSION_BYTES) or check_selector(expression, path)


def validate_configuration(config: Object, path: Path) -> Errors:
    opaque, path = config.get("opaque"), path / "opaque"
    if opaque is None:
        yield required(path)
    else:
        yield from validate_csi_driver_name(opaque["driver"], path / "driver")
        yield from validate_driver_data(opaque.get("parameters"), path / "parameters")


def validate_driver_data(data: Any, path: Path) -> Errors:
    if data is None:
        yield required(path)
    elif len(dump_json(data)) > MAX_DATA_BYTES:
        yield too_long(path, MAX_DATA_BYTES)
    elif not isinstance(data, dict):
        yield invalid(path, "<value omitted>", "must be a valid JSON object")
