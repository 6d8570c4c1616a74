"""The options that come with a request."""

import re
from collections.abc import Mapping

from ..gocompat.text import quote
from ..meta.errors import bad_request, refuse_invalid
from ..meta.field import Errors, Path, forbidden, invalid, not_supported, required
from ..meta.metadata import validate_manager
from ..meta.objects import Object, Qualified
from ..meta.rules import one_of

_POLICY = Path("propagationPolicy")


def flag(query: Mapping[str, str], name: str) -> bool | None:
    """Anything but 0 and false is true, as in Go's API."""
    value = query.get(name)
    return None if value is None else value.lower() not in ("0", "false")


def integer(query: Mapping[str, str], name: str) -> int | None:
    value = query.get(name)
    if value is None:
        return None
    if not re.fullmatch(r"[+-]?[0-9]+", value):
        raise bad_request(f"strconv.ParseInt: parsing {quote(value)}: invalid syntax")
    if len(value) > 20 or not -(2**63) <= int(value) < 2**63:
        raise bad_request(f"strconv.ParseInt: parsing {quote(value)}: value out of range")
    return int(value)


def check_write_options(kind: str, options: Object, *, is_apply: bool = False) -> None:
    """`kind` is CreateOptions, UpdateOptions or PatchOptions."""
    if options or is_apply:
        refuse_invalid(Qualified("meta.k8s.io", kind), "", _validate_write(options, is_apply))


def check_delete_options(options: Object) -> None:
    refuse_invalid(Qualified("meta.k8s.io", "DeleteOptions"), "", _validate_delete(options))


def _validate_write(options: Object, is_apply: bool) -> Errors:
    if is_apply and not options.get("fieldManager"):
        yield required(Path("fieldManager"), "is required for apply patch")
    if not is_apply and "force" in options:
        yield forbidden(Path("force"), "may not be specified for non-apply patch")
    yield from validate_manager(options.get("fieldManager", ""), Path("fieldManager"))
    yield from _validate_dry_run(options)
    yield from one_of(options.get("fieldValidation"), Path("fieldValidation"), ("", "Ignore", "Strict", "Warn"))


def _validate_delete(options: Object) -> Errors:
    policy = options.get("propagationPolicy")
    if policy is not None and options.get("orphanDependents") is not None:
        yield invalid(_POLICY, policy, "orphanDependents and deletionPropagation cannot be both set")
    if policy not in (None, "Foreground", "Background", "Orphan"):
        yield not_supported(_POLICY, policy, ("Foreground", "Background", "Orphan", "nil"))
    yield from _validate_dry_run(options)


def _validate_dry_run(options: Object) -> Errors:
    if any(value != "All" for value in options.get("dryRun") or ()):
        yield not_supported(Path("dryRun"), options["dryRun"], ("All",))
