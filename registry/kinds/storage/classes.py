"""What StorageClass and VolumeAttributesClass share: a driver, and the parameters that it is given."""

from ...gocompat.text import byte_length
from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, too_long
from ...meta.objects import Object
from ...meta.rules import present_and_formatted

PARAMETERS = Path("parameters")
MAX_MAP_BYTES = 256 * 1024
_MAX_PARAMETERS = 512


def validate_driver_and_parameters(obj: Object, driver_field: str) -> Errors:
    yield from present_and_formatted(obj[driver_field].lower(), Path(driver_field), names.qualified_name)
    parameters = obj.get("parameters", {})
    if len(parameters) > _MAX_PARAMETERS:
        yield too_long(PARAMETERS, _MAX_PARAMETERS)
        return
    if "" in parameters:
        yield invalid(PARAMETERS, "", "field can not be empty.")
    yield from validate_map_size(parameters, PARAMETERS)


def validate_map_size(pairs: dict[str, str], path: Path) -> Errors:
    if sum(byte_length(key) + byte_length(value) for key, value in pairs.items()) > MAX_MAP_BYTES:
        yield too_long(path, MAX_MAP_BYTES)


def validate_unchanged(obj: Object, old: Object, *fields: str) -> Errors:
    for name in fields:
        if obj.get(name) != old.get(name):
            yield forbidden(Path(name), f"updates to {name} are forbidden.")
