"""The rules of a Job's spec that hold in a CronJob's template too, where the Job's defaults are not yet set."""

from collections.abc import Iterator

from ...meta.field import Errors, Path, invalid, not_supported, required
from ...meta.objects import Object, dig
from ...meta.rules import at_most_bytes, domain_prefixed_path, one_of
from ...schema.go_structs import go_struct
from ...versions.features import Features
from ..apps.counts import validate_counts
from ..podspec.template import validate_template
from .policies import validate_failure_policy, validate_success_policy

MANY_INDEXES = 100_000
LIMIT_WITH_MANY_INDEXES = 10_000

_NEEDS_INDEXES = "requires indexed completion mode"


def is_indexed(spec: Object) -> bool:
    return spec.get("completionMode") == "Indexed"


def default_failure_policy(spec: Object) -> None:
    for rule in dig(spec, "podFailurePolicy", "rules") or ():
        for pattern in rule.get("onPodConditions") or ():
            pattern["status"] = pattern.get("status") or "True"


def validate_job_spec(spec: Object, path: Path, old_template: Object | None, features: Features) -> Errors:
    yield from validate_counts(spec, path, "parallelism", "completions", "activeDeadlineSeconds", "backoffLimit")
    yield from validate_counts(spec, path, "ttlSecondsAfterFinished", "backoffLimitPerIndex", "maxFailedIndexes")
    if "maxFailedIndexes" in spec and "backoffLimitPerIndex" not in spec:
        yield required(path / "backoffLimitPerIndex", "when maxFailedIndexes is specified")
    if "managedBy" in spec:
        yield from domain_prefixed_path(spec["managedBy"], path / "managedBy")
        yield from at_most_bytes(spec["managedBy"], path / "managedBy", 63)
    yield from _validate_completion_mode(spec, path)
    yield from _validate_policies(spec, path)
    yield from validate_template(spec["template"], path / "template", old_template, features)
    yield from _validate_restart_policy(spec, path / "template" / "spec" / "restartPolicy")


def _validate_completion_mode(spec: Object, path: Path) -> Errors:
    mode = spec.get("completionMode", "NonIndexed")
    yield from one_of(mode, path / "completionMode", ("NonIndexed", "Indexed"))
    if mode == "Indexed":
        yield from _validate_indexed(spec, path)
    for name in ("backoffLimitPerIndex", "maxFailedIndexes"):
        if mode == "NonIndexed" and name in spec:
            yield invalid(path / name, spec[name], _NEEDS_INDEXES)


def _validate_indexed(spec: Object, path: Path) -> Errors:
    def at_most(name: str, limit: int, shown: object) -> Errors:
        if name in spec and spec[name] > limit:
            yield invalid(path / name, spec[name], f"must be less than or equal to {shown}")

    if "completions" not in spec:
        yield required(path / "completions", "when completion mode is Indexed")
    yield from at_most("parallelism", MANY_INDEXES, f"{MANY_INDEXES} when completion mode is Indexed")
    if "completions" in spec:
        yield from at_most("maxFailedIndexes", spec["completions"], "completions")
    yield from at_most("maxFailedIndexes", MANY_INDEXES, MANY_INDEXES)
    if spec.get("completions", 0) > MANY_INDEXES and "backoffLimitPerIndex" in spec:
        if "maxFailedIndexes" not in spec:
            yield required(path / "maxFailedIndexes", f"must be specified when completions is above {MANY_INDEXES}")
        when = f"when completions are above {MANY_INDEXES} and used with backoff limit per index"
        for name in ("parallelism", "maxFailedIndexes"):
            yield from at_most(name, LIMIT_WITH_MANY_INDEXES, f"{LIMIT_WITH_MANY_INDEXES} {when}")


def _validate_policies(spec: Object, path: Path) -> Errors:
    if "podFailurePolicy" in spec:
        yield from validate_failure_policy(spec, path / "podFailurePolicy")
    if "successPolicy" in spec and not is_indexed(spec):
        yield invalid(
            path / "successPolicy", go_struct("batch.v1.SuccessPolicy", spec["successPolicy"]), _NEEDS_INDEXES
        )
    elif "successPolicy" in spec and "completions" in spec:
        yield from validate_success_policy(spec["successPolicy"], path / "successPolicy", spec["completions"])
    replacements = ("Failed",) if "podFailurePolicy" in spec else ("Failed", "TerminatingOrFailed")
    yield from one_of(spec.get("podReplacementPolicy"), path / "podReplacementPolicy", replacements)


def _validate_restart_policy(spec: Object, path: Path) -> Errors:
    policy = spec["template"]["spec"]["restartPolicy"]
    if policy == "Always":  # the default, and so most often left out
        yield required(path, 'valid values: "OnFailure", "Never"')
    elif policy not in ("OnFailure", "Never"):
        yield not_supported(path, policy, ("OnFailure", "Never"))
    elif policy != "Never" and "podFailurePolicy" in spec:
        yield invalid(path, policy, 'only "Never" is supported when podFailurePolicy is specified')


def job_spec_warnings(spec: Object, path: Path) -> Iterator[str]:
    many = spec.get("completions", 0) > MANY_INDEXES and spec.get("parallelism", 0) > LIMIT_WITH_MANY_INDEXES
    if many and is_indexed(spec):
        yield (
            f"{path}: In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than "
            "10^4, Kubernetes might not be able to track completedIndexes when a big number of indexes fail"
        )
