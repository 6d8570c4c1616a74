"""Formats know no version and no gate, so the messages that depend on one are put right here, on their way out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..gocompat.text import dump_json
from ..meta.addresses import Sloppy
from ..meta.field import Errors, FieldError
from ..meta.names import Revised
from ..meta.objects import Object
from ..versions.features import Features


def as_revised(errors: Iterable[FieldError], features: Features, old: Object | None = None) -> Errors:
    """An update may keep a sloppy address that the old object has."""
    for error in errors:
        if isinstance(error.detail, Sloppy):
            if features.on("StrictIPCIDRValidation") and dump_json(error.value) not in dump_json(old):
                yield error
        elif not isinstance(error.detail, Revised) or not features.since(error.detail.since):
            yield error
        elif error.detail.later is not None:
            yield replace(error, detail=error.detail.later)


def revised_warnings(warnings: Iterable[str], features: Features) -> Iterator[str]:
    for warning in warnings:
        if not isinstance(warning, Revised) or not features.since(warning.since):
            yield str(warning)
        elif warning.later is not None:
            yield warning.later
