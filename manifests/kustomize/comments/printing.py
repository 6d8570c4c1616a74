"""Puts the comments of a document into its reprinted text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from .gaps import BREAK, indent_of, last_line
from .owners import Comments


class _Foot(NamedTuple):
    column: int
    is_of_item: bool
    text: str


def with_comments(printed: str, comments: Comments, places: dict[Any, Any]) -> str:
    """`places` has, for each event that was printed, the one that is read from `printed`."""
    lines = BREAK.split(printed.removesuffix("\n"))
    above: defaultdict[int, list[str]] = defaultdict(list)
    for place in places.values():
        if getattr(place, "style", "") == ">" and place.value.endswith("\n"):
            above[last_line(place, lines) + 1].append("")
    for number, feet in _feet_by_line(lines, comments, places).items():
        above[number] += _stacked(feet, lines[number] if number < len(lines) else "")
    for event, head in comments.heads.items():
        if head and event in places:
            number = places[event].start_mark.line
            above[number] += _indented(head, indent_of(lines[number])) + [""] * (event is comments.apart_from_top)
    if comments.heads[None]:
        above[len(lines)] += ["", comments.heads[None]]
    _add_within_lines(lines, comments, places)
    return "\n".join(text for number, line in enumerate([*lines, ""]) for text in (*above[number], line))


def _add_within_lines(lines: list[str], comments: Comments, places: dict[Any, Any]) -> None:
    for event, text in comments.inlines.items():
        if place := places.get(event):
            lines[place.start_mark.line] += f" {text}"
    for event, text in comments.after_dashes.items():
        if place := places.get(event):
            line, column = lines[place.start_mark.line], place.start_mark.column
            inserted = "\n".join([*_indented(text, column), " " * column]).lstrip()
            lines[place.start_mark.line] = line[:column] + inserted + line[column:]


def _feet_by_line(lines: list[str], comments: Comments, places: dict[Any, Any]) -> dict[int, list[_Foot]]:
    found = defaultdict(list)
    for event, text in comments.feet.items():
        if place := places.get(event):
            start, is_item = place.start_mark, event not in comments.keys
            foot = _Foot(lines[start.line].rfind("-", 0, start.column) if is_item else start.column, is_item, text)
            later = range(start.line + 1, len(lines))
            found[next((number for number in later if _is_past(lines[number], foot)), len(lines))].append(foot)
    return found


def _is_past(line: str, foot: _Foot) -> bool:
    """A list's dashes are in line with its key."""
    if not line.strip() or indent_of(line) > foot.column:
        return False
    return foot.is_of_item or indent_of(line) < foot.column or line.split()[0] != "-"


def _stacked(feet: list[_Foot], next_line: str) -> Iterator[str]:
    """The innermost first. An empty line parts a foot from anything in line with it."""
    feet = sorted(feet, reverse=True)
    following = [*(foot.column for foot in feet[1:]), indent_of(next_line) if next_line else None]
    for foot, column in zip(feet, following, strict=True):
        yield from _indented(foot.text, foot.column)
        if column == foot.column:
            yield ""


def _indented(text: str, column: int) -> list[str]:
    return [line and " " * column + line for line in text.split("\n")]
