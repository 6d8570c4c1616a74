"""The rules of a definition's spec: its group, its names and its parts."""

from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import each, present, present_and_one_of
from ...schema.structural.extensions import check_kind
from ...versions.features import Features
from .keywords import all_nodes
from .versions import label, schema_of, validate_versions

SPEC = Path("spec")


def validate_spec(spec: Object, old_crd: Object | None, features: Features) -> Errors:
    group, versions = spec["group"], spec["versions"] or []
    if not group:
        yield required(SPEC / "group")
    elif faults := names.dns_subdomain(group):
        yield invalid(SPEC / "group", group, ",".join(faults))
    elif "." not in group:
        yield invalid(SPEC / "group", group, "should be a domain with at least one dot")
    yield from present_and_one_of(spec["scope"], SPEC / "scope", ("Cluster", "Namespaced"))
    preserves = spec.get("preserveUnknownFields")
    if preserves and any("default" in node for version in versions for node in all_nodes(schema_of(version) or {})):
        yield invalid(SPEC / "preserveUnknownFields", True, "must be false in order to use defaults in the schema")
    yield from validate_versions(spec["versions"], old_crd["spec"]["versions"] if old_crd else [], features)
    for key in ("plural", "singular", "kind", "listKind"):
        yield from present(spec["names"].get(key), SPEC / "names" / key)
    yield from validate_names(spec["names"], SPEC / "names")
    conversion, path = spec["conversion"], SPEC / "conversion"
    if preserves and conversion["strategy"] != "None":
        yield invalid(path / "strategy", conversion["strategy"], "must be None if spec.preserveUnknownFields is true")
    if conversion != {"strategy": "None"}:
        from .conversion import validate_conversion

        yield from validate_conversion(conversion, path, old_crd)


def validate_names(given: Object, path: Path) -> Errors:
    for key, rule in (("plural", label), ("singular", label), ("kind", check_kind), ("listKind", check_kind)):
        if given.get(key):
            yield from rule(given[key], path / key)
    yield from each(given.get("shortNames"), path / "shortNames", label)
    if given["kind"] and given["kind"] == given.get("listKind"):
        yield invalid(path / "listKind", given["kind"], "kind and listKind may not be the same")
    yield from each(given.get("categories"), path / "categories", label)
