"""Carries the comments of a YAML document over to its reprinted text, to where Go's YAML library puts them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

import yaml

_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_COMMENT = re.compile(r"#.*")


@dataclass
class _Gap:
    """The lines between two pieces of content. Either is None at an end of the document."""

    before: Any
    after: Any
    inline: str  # the comment on the line of `before`
    lines: list[str]  # those that follow: each a comment with its indentation, or empty
    next_indent: int
    after_key: bool

    def split(self) -> tuple[list[str], list[str]]:
        """The comments that belong to what is above, and the other lines, which belong to what is below."""
        if self.before is None or self.after_key:
            return [], self.lines
        count = len(list(takewhile(bool, self.lines)))
        if not count or (self.after and count == len(self.lines)):  # they stand apart from it, or touch both
            deeper = takewhile(lambda line: not line or _indent(line) > self.next_indent, self.lines)
            count = len(list(deeper)) if self.after else 0
        return list(filter(None, self.lines[:count])), self.lines[count:]


class Comments:
    def __init__(self, source: str, events: list[Any]) -> None:
        self._source = _BREAK.split(source)
        self._content = list(_content(events))

    def restore(self, printed: str, places: dict[Any, Any]) -> str:
        """`places` has, for each event that was printed, the one that is read from `printed`."""
        self._lines = _BREAK.split(printed.removesuffix("\n"))
        self._above: defaultdict[int, list[str]] = defaultdict(list)
        self._indents: dict[int, int] = {}  # in the source and in print, of the blocks that are open
        for gap in self._gaps():
            if before := places.get(gap.before):
                self._open_block(gap.before, before)
                self._place_after(gap, before)
            if gap.after is None or gap.after in places:
                self._place_before(gap, places.get(gap.after))
        lines = enumerate([*self._lines, ""])
        return "\n".join(text for number, line in lines for text in (*self._above[number], line))

    def _gaps(self) -> Iterator[_Gap]:
        for before, after in pairwise([None, *self._content, None]):
            first = _last_line(before) + 1 if before else 0
            last = after.start_mark.line if after else len(self._source)
            inline = None
            if before and first <= last and not _is_block_text(before):
                inline = _COMMENT.search(self._source[first - 1], before.end_mark.column)
            between = self._source[first:last]
            if after is None:
                between = list(takewhile(lambda line: not line.startswith(("---", "...")), between))
            lines = [line.rstrip() for line in between if not line.strip() or line.lstrip().startswith("#")]
            next_indent = _indent(self._source[last]) if after else 0
            yield _Gap(before, after, inline[0] if inline else "", lines, next_indent, self._is_key(before))

    def _is_key(self, event: Any) -> bool:
        if event is None or _is_block_text(event):
            return False
        rest: str = self._source[event.end_mark.line][event.end_mark.column :]
        return rest.lstrip().startswith(":")

    def _open_block(self, event: Any, place: Any) -> None:
        indent = _indent(self._source[event.start_mark.line])
        self._indents = {old: new for old, new in self._indents.items() if old < indent}
        self._indents[indent] = _indent(self._lines[place.start_mark.line])

    def _place_after(self, gap: _Gap, place: Any) -> None:
        if gap.inline:
            self._lines[place.start_mark.line] += f" {gap.inline}"
        below = self._above[number := _last_line(place) + 1]
        if getattr(place, "style", "") == ">" and place.value.endswith("\n"):
            below.append("")
        foot, _ = gap.split()
        for line in foot:
            indent = max((new for old, new in self._indents.items() if old <= _indent(line)), default=0)
            below.append(" " * indent + line.lstrip())
        if foot and number < len(self._lines) and _indent(self._lines[number]) == _indent(below[-1]):
            below.append("")

    def _place_before(self, gap: _Gap, place: Any) -> None:
        _, head = gap.split()
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.lstrip() for line in head).strip())
        if not text:
            return
        if place is None:
            self._above[len(self._lines)] += ["", text]
            return
        margin = " " * _indent(self._lines[place.start_mark.line])
        apart = [""] if gap.before is None and not head[-1] else []
        self._above[place.start_mark.line] += [*(line and margin + line for line in text.split("\n")), *apart]


def _content(events: list[Any]) -> Iterator[Any]:
    """The events that stand for some text: not those around a block, which has no brackets."""
    in_brackets = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            in_brackets.append(event.flow_style)
            if event.flow_style:
                yield event
        elif not isinstance(event, yaml.CollectionEndEvent) or in_brackets.pop():
            yield event


def _is_block_text(event: Any) -> bool:
    return getattr(event, "style", "") in ("|", ">")


def _last_line(event: Any) -> int:
    """Text after `|` or `>` ends at the start of the next line, unless it ends the document."""
    line: int = event.end_mark.line
    return line - 1 if _is_block_text(event) and not event.end_mark.column else line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
