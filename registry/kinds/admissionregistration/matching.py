"""Defaults and validation for the parts that say which requests something applies to."""

from collections.abc import Iterable

from ...meta import names
from ...meta.field import Errors, Path, duplicate, invalid, required
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object
from ...meta.rules import each, formatted, one_of, present
from ...rest.strategy import set_defaults

FAILURE_POLICIES, MATCH_POLICIES = ("Fail", "Ignore"), ("Equivalent", "Exact")
_OPERATIONS = ("*", "CONNECT", "CREATE", "DELETE", "UPDATE")
_RULE_LISTS = ("resourceRules", "excludeResourceRules")


def default_matching(holder: Object | None) -> None:
    """For a webhook, or for the MatchResources of a policy or a binding."""
    if holder is not None:
        set_defaults(holder, matchPolicy="Equivalent", namespaceSelector={}, objectSelector={})
        for rule in (rule for name in ("rules", *_RULE_LISTS) for rule in holder.get(name) or ()):
            set_defaults(rule, scope="*")


def validate_selectors(holder: Object, path: Path) -> Errors:
    for name in ("namespaceSelector", "objectSelector"):
        yield from validate_label_selector(holder[name], path / name)


def validate_match_resources(match: Object, path: Path) -> Errors:
    yield from one_of(match["matchPolicy"], path / "matchPolicy", MATCH_POLICIES)
    yield from validate_selectors(match, path)
    for name in _RULE_LISTS:
        yield from each(match.get(name), path / name, _validate_named_rule)


def _validate_named_rule(rule: Object, path: Path) -> Errors:
    seen = set()
    for index, name in enumerate(rule.get("resourceNames") or ()):
        yield from formatted(name, (path / "resourceNames")[index], names.path_segment)
        if name in seen:
            yield duplicate((path / "resourceNames")[index], name)
        seen.add(name)
    yield from validate_rule(rule, path)


def validate_rule(rule: Object, path: Path) -> Errors:
    yield from _validate_choices(rule.get("operations"), path / "operations", "operations")
    yield from each(rule.get("operations"), path / "operations", lambda name, at: one_of(name, at, _OPERATIONS))
    yield from _validate_choices(rule.get("apiGroups"), path / "apiGroups", "API groups")
    yield from _validate_choices(rule.get("apiVersions"), path / "apiVersions", "API versions")
    yield from each(rule.get("apiVersions"), path / "apiVersions", present)
    yield from _validate_resources(rule.get("resources") or [], path / "resources")
    yield from one_of(rule["scope"], path / "scope", ("*", "Cluster", "Namespaced"))


def _validate_choices(values: list[str] | None, path: Path, what: str) -> Errors:
    if not values:
        yield required(path)
    elif len(values) > 1 and "*" in values:
        yield invalid(path, values, f"if '*' is present, must not specify other {what}")


def _validate_resources(resources: list[str], path: Path) -> Errors:
    yield from present(resources, path)
    earlier: set[str] = set()
    for index, entry in enumerate(resources):
        yield from present(entry, path[index])
        for wildcard in _wildcards_over(entry):
            if wildcard in earlier:
                yield invalid(path[index], entry, f"if '{wildcard}' is present, must not specify {entry}")
        earlier.add(entry)
    if len(resources) > 1 and "*/*" in resources:
        yield invalid(path, resources, "if '*/*' is present, must not specify other resources")
    # The real server looks only at the last entry that has no subresource.
    if "*" in resources and [entry for entry in resources if entry and "/" not in entry][-1] != "*":
        yield invalid(path, resources, "if '*' is present, must not specify other resources without subresources")


def _wildcards_over(entry: str) -> Iterable[str]:
    resource, slash, subresource = entry.partition("/")
    return (f"{resource}/*", f"*/{subresource}") if slash else ()
