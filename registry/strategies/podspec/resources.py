"""Resource names, and requests and limits."""

from ...meta import names
from ...meta.field import Errors, Path
from ...meta.rules import formatted


def validate_container_resource_name(name: str, path: Path) -> Errors:
    yield from formatted(name, path, names.qualified_name)
