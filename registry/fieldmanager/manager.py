"""The field manager of one endpoint: where a write's entries start from, and the stages that it passes."""

from contextlib import suppress

from ..meta.errors import unclassified
from ..meta.objects import Object
from ..schema.scheme import Scheme
from .conflicts import Conflicts
from .entries import APPLY, UPDATE, Owner, Owners, entries_of, read_sent, read_stored, without_entries, write_entries
from .fieldset import FieldSet
from .stages.cap import cap_updaters
from .stages.last_applied import refresh_last_applied, take_over_last_applied
from .stages.stamp import stamp_time
from .stages.strip import strip_meta
from .stages.structured import structured_merge
from .stages.untracked import skip_untracked
from .stages.version_check import check_version
from .typed.elements import Unidentifiable
from .versions import Versions, describe
from .write import Proceed, Stage, Write

_STAGES: tuple[Stage, ...] = (  # outermost first; the structured merge is inside them all
    check_version,
    refresh_last_applied,
    take_over_last_applied,
    skip_untracked,
    cap_updaters,
    stamp_time,
    strip_meta,
)


def _chain(stages: tuple[Stage, ...]) -> Proceed:
    if not stages:
        return structured_merge
    stage, proceed = stages[0], _chain(stages[1:])
    return lambda write: stage(write, proceed)


_ONLY_FOR_APPLIES = (check_version, refresh_last_applied, take_over_last_applied)
_apply = _chain(_STAGES)
_update = _chain(tuple(stage for stage in _STAGES if stage not in _ONLY_FOR_APPLIES))


class FieldManager:
    """Objects arrive shaped and in `api_version`; `live` is None on a create. `now` is an RFC 3339 time."""

    def __init__(
        self, scheme: Scheme, api_version: str, subresource: str, reset_fields: FieldSet, *, keeps_emptied: bool = False
    ) -> None:
        self._versions = Versions(scheme, api_version, reset_fields, keeps_emptied)
        self._subresource = subresource

    def update(self, live: Object | None, new: Object, manager: str, now: str) -> list[Object] | None:
        """The managedFields for `new`. A write that cannot be tracked still succeeds, with none."""
        live = live or self._versions.codec.blank
        owners = self._starting_owners(entries_of(live), entries_of(new))
        owner = Owner(manager or "unknown", UPDATE, self._versions.api_version, self._subresource)
        try:
            outcome = _update(Write(self._versions, without_entries(live), without_entries(new), owner, owners, now))
        except Unidentifiable:
            return None
        return write_entries(outcome.owners)

    def apply(self, live: Object | None, applied: Object, manager: str, force: bool, now: str) -> Object:
        """The merged object with its managedFields: decoded, and not yet defaulted."""
        live = live or self._versions.codec.blank
        owners = read_stored(entries_of(live))
        owner = Owner(manager or "unknown", APPLY, "", self._subresource)
        try:
            outcome = _apply(Write(self._versions, without_entries(live), applied, owner, owners, now, force))
        except Conflicts as conflicts:
            raise conflicts.refusal() from None
        except Unidentifiable as error:
            raise unclassified(f"failed to create typed live object ({describe(live)}): {error}") from error
        obj = self._versions.decode(without_entries(outcome.obj), applied)
        if entries := write_entries(outcome.owners):
            obj.setdefault("metadata", {})["managedFields"] = entries
        return obj

    def _starting_owners(self, stored: list[Object] | None, sent: list[Object] | None) -> Owners:
        """A request may replace or clear the entries, though not through a subresource."""
        if sent is not None and not self._subresource and sent != stored:
            if sent in ([], [{}]):
                return {}
            with suppress(ValueError):
                return read_sent(sent)
        return read_stored(stored)
