"""Counts of pods: the amounts that a rollout is given, and the totals that a status reports."""

import re

from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid
from ...meta.objects import Object
from ...meta.rules import formatted, non_negative

STATUS = Path("status")

_AMOUNT = re.compile(r"[+-]?[0-9]+|[0-9]+%").fullmatch


def validate_amount(amount: int | str, path: Path) -> Errors:
    """A number of pods, or a percentage of them."""
    yield from formatted(amount, path, names.percent) if isinstance(amount, str) else non_negative(amount, path)


def validate_at_most_all(amount: int | str, path: Path) -> Errors:
    if isinstance(amount, str) and not names.percent(amount) and float(amount[:-1]) > 100:
        yield invalid(path, amount, "must not be greater than 100%")


def is_zero(amount: int | str) -> bool:
    """Text that is no number counts as zero."""
    if isinstance(amount, int):
        return amount == 0
    return not _AMOUNT(amount) or not amount.strip("+-0%")


def validate_counts(holder: Object, path: Path, *fields: str) -> list[FieldError]:
    errors = []
    for name in fields:
        if (holder.get(name) or 0) < 0:
            errors += non_negative(holder[name], path / name)
    return errors


def validate_shares(status: Object, *shares: str, ready: str = "readyReplicas") -> Errors:
    """Each share is a part of all replicas, and the available ones are a part of the ready ones."""
    for name in shares:
        if status.get(name, 0) > status.get("replicas", 0):
            yield invalid(STATUS / name, status.get(name, 0), "cannot be greater than status.replicas")
    if (available := status.get("availableReplicas", 0)) > status.get("readyReplicas", 0):
        yield invalid(STATUS / "availableReplicas", available, f"cannot be greater than {ready}")


def validate_collision_count(status: Object, old: Object) -> Errors:
    count, before = status.get("collisionCount"), old.get("collisionCount")
    if before is not None and (count is None or count < before):
        yield invalid(STATUS / "collisionCount", count or 0, "cannot be decremented")
