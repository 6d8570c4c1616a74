"""The policies that end a Job early: on a pod's failure, or once enough indexes have succeeded."""

from ...gocompat.text import plain, quote
from ...meta import names
from ...meta.field import OMITTED, Errors, FieldError, Path, duplicate, invalid, required
from ...meta.objects import Object
from ...meta.rules import at_most_bytes, at_most_items, each, formatted, non_negative, present, present_and_one_of
from .indexes import count_indexes

MAX_RULES = MAX_CONDITION_PATTERNS = 20
MAX_EXIT_CODES = 255
MAX_INDEXES_BYTES = 64 * 1024


def validate_failure_policy(spec: Object, path: Path) -> Errors:
    rules = spec["podFailurePolicy"].get("rules")
    yield from at_most_items(rules, path / "rules", MAX_RULES)
    yield from each(rules, path / "rules", lambda rule, at: _validate_failure_rule(rule, at, spec))


def _validate_failure_rule(rule: Object, path: Path, spec: Object) -> Errors:
    yield from _choice(rule["action"], path / "action", "Count", "FailIndex", "FailJob", "Ignore")
    if rule["action"] == "FailIndex" and "backoffLimitPerIndex" not in spec:
        yield invalid(path / "action", "FailIndex", "requires the backoffLimitPerIndex to be set")
    codes, patterns = rule.get("onExitCodes"), rule.get("onPodConditions")
    if codes:
        yield from _validate_exit_codes(codes, path / "onExitCodes", spec["template"]["spec"])
    yield from at_most_items(patterns, path / "onPodConditions", MAX_CONDITION_PATTERNS)
    yield from each(patterns, path / "onPodConditions", _validate_pattern)
    if codes and patterns:
        yield invalid(path, OMITTED, "specifying both OnExitCodes and OnPodConditions is not supported")
    elif not codes and not patterns:
        yield invalid(path, OMITTED, "specifying one of OnExitCodes and OnPodConditions is required")


def _validate_pattern(pattern: Object, path: Path) -> Errors:
    yield from formatted(pattern["type"], path / "type", names.qualified_name)
    yield from _choice(pattern["status"], path / "status", "False", "True", "Unknown")


def _validate_exit_codes(requirement: Object, path: Path, pod: Object) -> Errors:
    yield from _choice(requirement["operator"], path / "operator", "In", "NotIn")
    containers = [container["name"] for key in ("containers", "initContainers") for container in pod.get(key) or ()]
    if (name := requirement.get("containerName")) is not None and name not in containers:
        why = "must be one of the container or initContainer names in the pod template"
        yield invalid(path / "containerName", name, why)
    codes, path, seen = requirement.get("values"), path / "values", set()
    if not codes:
        yield invalid(path, codes, "at least one value is required")
        return
    yield from at_most_items(codes, path, MAX_EXIT_CODES)
    for index, code in enumerate(codes):
        if code == 0 and requirement["operator"] == "In":
            yield invalid(path[index], 0, "must not be 0 for the In operator")
        if code in seen:
            yield duplicate(path[index], code)
        seen.add(code)
    if codes != sorted(codes):
        yield invalid(path, codes, "must be ordered")


def _choice(value: str, path: Path, *supported: str) -> list[FieldError]:
    return present_and_one_of(value, path, supported, f"valid values: {plain([*map(quote, supported)])}")


def validate_success_policy(policy: Object, path: Path, completions: int) -> Errors:
    rules, path = policy.get("rules"), path / "rules"
    yield from present(rules, path, "at least one rules must be specified when the successPolicy is specified")
    yield from at_most_items(rules, path, MAX_RULES)
    yield from each(rules, path, lambda rule, at: _validate_success_rule(rule, at, completions))


def _validate_success_rule(rule: Object, path: Path, completions: int) -> Errors:
    indexes, count = rule.get("succeededIndexes"), rule.get("succeededCount")
    limits = {"specified completions": completions}
    if indexes is None and count is None:
        yield required(path, "at least one of succeededCount or succeededIndexes must be specified")
    if indexes is not None:
        yield from at_most_bytes(indexes, path / "succeededIndexes", MAX_INDEXES_BYTES)
        try:
            listed = count_indexes(indexes, completions)
        except ValueError as error:
            listed = 0
            yield invalid(path / "succeededIndexes", indexes, f"error parsing succeededIndexes: {error}")
        limits["indexes in the specified succeededIndexes field"] = listed
    yield from non_negative(count, path / "succeededCount")
    for counted, limit in limits.items():
        if count is not None and count > limit:
            why = f"must be less than or equal to {limit} (the number of {counted})"
            yield invalid(path / "succeededCount", count, why)
