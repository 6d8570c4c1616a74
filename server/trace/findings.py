"""Patterns that are nearly always a bug: two managers that fight over a field, and a writer that loops."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...registry.meta.objects import Object
from .lanes import Lane

_UNDOINGS = 2  # A, B, A, B
_REPEATS = 10
_LONGEST_PAUSE = 2.0  # seconds; what is slower is a timer
_RENEWED = ("leases.coordination.k8s.io", "events")
_NAMED_FIELDS = 3


@dataclass(slots=True)
class Act:
    """One attempt to write."""

    step: int
    time: float | None
    lane: Lane
    manager: str
    subject: tuple[str, str]
    fields: dict[str, Any]  # those that an update changed, with their new values
    outcome: str = ""  # in words, if it was not an update


def findings(acts: list[Act]) -> list[Object]:
    acts = [act for act in acts if act.subject[0] not in _RENEWED]
    fights = list(_fights(acts))
    fought = {step for fight in fights for step in fight["steps"]}
    # The built-in controllers rightly rewrite a status for each pod that comes or goes.
    return [*fights, *_loops(act for act in acts if act.lane.kind != "controller" and act.step not in fought)]


def _fights(acts: list[Act]) -> Iterator[Object]:
    by_field: defaultdict[tuple[tuple[str, str], str], list[Act]] = defaultdict(list)
    for act in acts:
        for field in act.fields if act.manager else ():
            by_field[act.subject, field].append(act)
    fields_by_round: defaultdict[tuple[int, ...], list[str]] = defaultdict(list)
    by_step = {act.step: act for act in acts}
    for (_, field), writes in by_field.items():
        if steps := _undoings(writes, field):
            fields_by_round[steps].append(field)
    for steps, fields in fields_by_round.items():
        rivals = " and ".join(_names([by_step[step] for step in steps]))
        yield {"type": "fight", "steps": steps, "text": f"{rivals} fight over {_listed(fields)}"}


def _undoings(writes: list[Act], field: str) -> tuple[int, ...]:
    """The steps in which a writer puts back its own value after another has changed it, with those it answers."""
    steps: set[int] = set()
    count = 0
    for first, other, again in zip(writes, writes[1:], writes[2:], strict=False):
        if _writer(first) == _writer(again) != _writer(other) and first.fields[field] == again.fields[field]:
            steps |= {first.step, other.step, again.step}
            count += 1
    return tuple(sorted(steps)) if count >= _UNDOINGS else ()


def _loops(acts: Iterable[Act]) -> Iterator[Object]:
    longest: dict[object, list[Act]] = {}
    for run in sorted((run for run in _runs(acts) if len(run) >= _REPEATS), key=len):
        longest[run[0].lane, run[0].subject] = run
    for run in longest.values():
        always = [field for field in run[0].fields if all(field in act.fields for act in run)]
        what = run[0].outcome or f"rewrites {_listed(always)}"
        text = f"{_names(run)[0]} loops: {what}, {len(run):,} times"
        yield {"type": "loop", "steps": [act.step for act in run], "text": text}


def _runs(acts: Iterable[Act]) -> list[list[Act]]:
    """One writer's quick attempts that change one field or end alike, while nobody gives it a reason to."""
    runs: list[list[Act]] = []
    open_runs: defaultdict[object, dict[tuple[Lane, str], list[Act]]] = defaultdict(dict)
    last_writers: dict[object, Lane] = {}
    for act in acts:
        if act.fields and last_writers.get(act.subject, act.lane) != act.lane:
            open_runs[act.subject].clear()
        if act.fields:
            last_writers[act.subject] = act.lane
        for repeated in act.fields or filter(None, [act.outcome]):
            run = open_runs[act.subject].get((act.lane, repeated))
            if run is None or _pause(run[-1], act) > _LONGEST_PAUSE:
                runs.append(run := [])
                open_runs[act.subject][act.lane, repeated] = run
            run.append(act)
    return runs


def _pause(first: Act, second: Act) -> float:
    return second.time - first.time if first.time and second.time else 0


def _writer(act: Act) -> tuple[Lane, str]:
    return act.lane, act.manager


def _names(acts: list[Act]) -> list[str]:
    """Managers' names, but all built-in controllers share one, and so may two clients."""
    writers = dict.fromkeys(map(_writer, acts))
    are_distinct = len({manager for _, manager in writers}) == len(writers)
    return [
        manager if manager and are_distinct and lane.kind != "controller" else lane.name for lane, manager in writers
    ]


def _listed(fields: list[str]) -> str:
    more = len(fields) - _NAMED_FIELDS
    return ", ".join(fields[:_NAMED_FIELDS]) + (f" and {more} more" if more > 0 else "")
