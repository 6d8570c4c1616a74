"""Whether a case's violations are those that it expects."""

from ...registry.gocompat.regex import compile_regex
from ...registry.gocompat.text import plain, quote
from ..errors import ManifestError
from .suite import Assertion


def check(assertion: Assertion, messages: list[str]) -> None:
    """Raises ManifestError."""
    count = len(_matching(assertion.message, messages))
    if wanted := _unmet(assertion.violations, count):
        containing = "" if assertion.message is None else f" containing {quote(assertion.message)}"
        why = f"got {count} violations{containing} but want {wanted}: got messages {plain(messages)}"
        raise ManifestError(f"unexpected number of violations: {why}")


def _matching(pattern: str | None, messages: list[str]) -> list[str]:
    try:
        return list(filter(compile_regex(pattern).search, messages)) if pattern else messages
    except ValueError as error:
        raise ManifestError(f"message contains invalid regular expression: {error}") from error


def _unmet(wanted: object, count: int) -> str:
    """Unquoted, YAML reads `yes` and `no` as booleans."""
    if wanted is True or wanted == "yes":
        return "" if count else "at least 1"
    if wanted is False or wanted == "no":
        return "none" if count else ""
    if isinstance(wanted, int) and wanted >= 0:
        return "" if count == wanted else f"exactly {wanted}"
    raise ManifestError('invalid yaml: assertion.violation, if set, must be a nonnegative integer, "yes", or "no"')
