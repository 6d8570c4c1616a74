"""The one error of the tools that read manifests."""

from collections.abc import Iterator
from contextlib import contextmanager


class ManifestError(ValueError):
    """Input that cannot be used. The text is one line that names the place and the cause."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any ManifestError raised inside."""
    try:
        yield
    except ManifestError as error:
        raise ManifestError(f"{place}: {error}") from error.__cause__
