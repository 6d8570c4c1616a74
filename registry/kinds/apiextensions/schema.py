"""The rules of a version's schema, in stages: a later one runs only where the earlier ones leave it something sound."""

from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object
from ...schema.structural.structure import PRESERVE, RULES
from ...versions.features import Features
from .defaults import validate_defaults
from .keywords import UNSUPPORTED, all_nodes, validate_keywords
from .structural import validate_structure

# The keywords that a root may have beside /status, as the real server names them.
_ALLOWED_WITH_STATUS = (
    "Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum MaxLength MinLength Pattern "
    "MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example XPreserveUnknownFields "
    "XValidations"
)
_ROOT_KEYWORDS = {PRESERVE, RULES, *(name[0].lower() + name[1:] for name in _ALLOWED_WITH_STATUS.split())}
_UNREADABLE = frozenset({"$schema", *UNSUPPORTED})


def validate_schema(schema: Object, path: Path, has_status: bool, old: Object | None, features: Features) -> Errors:
    if has_status:
        yield from _validate_root_with_status(schema, path)
    if schema.get("nullable"):
        yield forbidden(path / "nullable", "nullable cannot be true at the root")
    nodes = all_nodes(schema)
    found = []
    if not any(map(_is_unreadable, nodes)):
        found = sorted(validate_structure(schema, path), key=str) or list(validate_defaults(schema, path, features))
    found += validate_keywords(schema, path)
    if not found and any(node.get("$schema") for node in nodes):
        found.append(invalid(path, "", "OpenAPIV3Schema 'schema' is not supported"))
    yield from found
    if not found and any(node.get(RULES) for node in nodes):
        from ...cel.schema_rules import check_rules

        yield from check_rules(schema, path, features, old=old)


def _validate_root_with_status(schema: Object, path: Path) -> Errors:
    condition = "at the root of the schema if the status subresource is enabled"
    if schema.get("type", "object") != "object":
        yield invalid(path / "type", schema["type"], f'only "object" is allowed as the type {condition}')
    elif any(value != [] for key, value in schema.items() if key not in _ROOT_KEYWORDS):
        yield invalid(path, schema, f"only [{_ALLOWED_WITH_STATUS}] fields are allowed {condition}")


def _is_unreadable(node: Object) -> bool:
    """Whether it has a keyword for which a structural schema has no place."""
    if type(node.get("items")) is list or node.get(PRESERVE) is False:
        return True
    return not _UNREADABLE.isdisjoint(node) and any(node.get(key, {}) != {} for key in _UNREADABLE)
