"""Formats know no version, so the errors that 1.35 revised are put right here, on their way out."""

from collections.abc import Iterable
from dataclasses import replace

from ..meta.field import Errors, FieldError
from ..meta.names import Revised
from ..versions.features import Features


def as_revised(errors: Iterable[FieldError], features: Features) -> Errors:
    for error in errors:
        if not isinstance(error.detail, Revised) or not features.since("1.35"):
            yield error
        elif error.detail.later is not None:
            yield replace(error, detail=error.detail.later)
