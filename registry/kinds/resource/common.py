"""Rules that several kinds of dynamic resource allocation share: names, selectors and drivers' own data."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ...cel.devices import check_selector
from ...gocompat.text import dump_json
from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid, required, too_long
from ...meta.objects import Object
from ...meta.rules import at_most_bytes, at_most_items, each, formatted, present, unique_by
from ...versions.features import Features
from ..podspec.storage_sources import validate_csi_driver_name

MAX_ITEMS = 32  # of most lists in this group
MAX_BINDING_CONDITIONS = 4
MAX_POOL_BYTES = 253
MAX_ID_BYTES = 32
MAX_EXPRESSION_BYTES = MAX_DATA_BYTES = 10 * 1024


ItemRule = Callable[[Any, Path], Iterable[FieldError]]


def limited_list(
    items: list[Any] | None, path: Path, rule: ItemRule, features: Features, limit: int = MAX_ITEMS
) -> list[FieldError]:
    """Since 1.35 the items of a list that is too long are not looked at."""
    too_many = at_most_items(items, path, limit)
    return too_many if too_many and features.since("1.35") else each(items, path, rule) + too_many


def limited_set(
    items: list[Any] | None, path: Path, rule: ItemRule, features: Features, limit: int = MAX_ITEMS, *, key: str = ""
) -> Errors:
    """A limited list whose items differ, or whose items' keys do. Since 1.35 a repeat is blamed as a whole."""
    yield from limited_list(items, path, rule, features, limit)
    if not features.since("1.35"):
        yield from unique_by(items, path, key or None)
    elif items and len(items) <= limit:
        yield from unique_by([item[key] for item in items] if key else items, path)


def validate_pool_name(name: str, path: Path) -> Errors:
    yield from present(name, path)
    yield from at_most_bytes(name, path, MAX_POOL_BYTES)
    for part in name.split("/") if name else ():
        yield from formatted(part, path, names.dns_subdomain)


def validate_attribute_name(name: str, path: Path, features: Features) -> Errors:
    """An identifier, after an optional `domain/`. The real server lets a name with more slashes pass."""
    domain, slash, identifier = name.rpartition("/")
    if "/" in domain:
        return
    if domain:
        yield from validate_csi_driver_name(domain, path)
    elif slash:
        yield lacking(path, "the domain must not be empty", features)
    if identifier or (not slash and features.since("1.35")):
        yield from at_most_bytes(identifier, path, MAX_ID_BYTES)
        yield from formatted(identifier, path, names.c_identifier)
    else:
        yield lacking(path, "the name must not be empty" if slash else "name required", features)


def lacking(path: Path, why: str, features: Features) -> FieldError:
    return invalid(path, "", why) if features.since("1.35") else required(path, why)


def validate_binding_conditions(holder: Object, path: Path, features: Features) -> Errors:
    """Of a device, or of its allocation."""
    fields = good, bad = "bindingConditions", "bindingFailureConditions"
    for field in fields:
        yield from limited_list(
            holder.get(field), path / field, _validate_condition_type, features, MAX_BINDING_CONDITIONS
        )
    for field in fields:
        yield from unique_by(holder.get(field), path / field)
    for index, name in enumerate(holder.get(bad) or ()):
        if name in (holder.get(good) or ()):
            yield invalid((path / bad)[index], name, f"{bad} must not overlap with {good}")
    for field, other in (fields, fields[::-1]):
        if holder.get(other) and not holder.get(field):
            yield invalid(path / field, holder.get(field), f"{field} are required to use {other}")


def _validate_condition_type(name: str, path: Path) -> list[FieldError]:
    return formatted(name, path, names.qualified_name)


def validate_selectors(holder: Object, path: Path, features: Features) -> list[FieldError]:
    return limited_list(
        holder.get("selectors"), path / "selectors", partial(_validate_selector, features=features), features
    )


def _validate_selector(selector: Object, path: Path, features: Features) -> list[FieldError]:
    if "cel" not in selector:
        return [required(path / "cel")]
    expression, path = selector["cel"]["expression"], path / "cel" / "expression"
    return at_most_bytes(expression, path, MAX_EXPRESSION_BYTES) or check_selector(expression, path, features)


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
