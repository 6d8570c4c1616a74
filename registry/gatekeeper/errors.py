"""What goes wrong with Gatekeeper's rules."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..meta.errors import ApiError


class RuleError(ValueError):
    """A mutator, a template or a constraint that cannot be used."""


class MutationError(RuleError):
    """A mutator that cannot be used, or an object that cannot be mutated."""


class SchemaError(RuleError):
    """A constraint that does not fit its template's schema."""


class NoEngine(RuleError):
    """There is nothing on this machine that can run Rego."""


def denial(webhook: str, code: int, why: object) -> ApiError:
    reason = "Forbidden" if code == 403 else ""
    return ApiError(code, reason, f'admission webhook "{webhook}.gatekeeper.sh" denied the request: {why}')


@contextmanager
def denying(webhook: str, code: int) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise denial(webhook, code, error) from error
