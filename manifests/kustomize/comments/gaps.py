"""The comments between two pieces of content, in groups that are each the foot of what is above or a head."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
BEFORE = -1  # as a line of a gap: the content before it
_COMMENT = re.compile(r"#.*")
_LONE_DASH = re.compile(r" *-( |$)")


@dataclass
class Group:
    line: int  # of the gap
    column: int
    due: int  # the line from which on it is given to the next thing that takes comments
    text: str = ""
    is_foot: bool = False


class Gap:
    """`before` and `after` are the parser's events, or None at an end of the document."""

    def __init__(self, source: list[str], before: Any, after: Any, has_crlf: bool) -> None:
        self.is_last = after is None
        self._before = before
        first = last_line(before, source) + 1 if before else 0
        last = after.start_mark.line if after else len(source)
        self.inline = _inline_comment(source, before) if before and first <= last else ""
        between = source[first:last]
        if after is None:
            between = list(takewhile(lambda line: not line.startswith(("---", "...")), between))
        dash = next((number for number, line in enumerate(between) if _LONE_DASH.match(line)), len(between))
        self.after_dash = "\n".join(_COMMENT.findall("\n".join(between[dash:])))
        self.lines = [line.rstrip() for line in between[:dash] if not line.strip() or line.lstrip().startswith("#")]
        if has_crlf:  # Go sees an empty line after each comment
            self.lines = [each for line in self.lines for each in (line, "")]
        self._ending = " " * indent_of(source[min(first + dash, last)]) + "?" if after else ""

    def groups(self, indent: int, follows_value: bool) -> list[Group]:
        """`indent` is that of the innermost open block. An empty line or a step to the left ends a foot."""
        groups, due = list[Group](), BEFORE
        lines, is_open = [*self.lines, self._ending], False
        for number, line in enumerate(lines):
            if is_open and self._ends_foot(groups[-1], number, line, indent, follows_value):
                if not line and groups[-1].column < indent:
                    due = groups[-1].line
                groups[-1].is_foot, groups[-1].due, due, is_open = True, due, number, False
            if line.lstrip().startswith("#") and not is_open:
                groups.append(Group(number, indent_of(line), number))
                is_open = True
            if is_open and number < len(self.lines):
                groups[-1].text += line.lstrip() + "\n"
        for group in groups:
            group.text = re.sub(r"\n{3,}", "\n\n", group.text.strip())
        return groups

    def _ends_foot(self, group: Group, number: int, line: str, indent: int, follows_value: bool) -> bool:
        if line:
            return indent_of(line) < indent and indent_of(line) != group.column
        if not all(self.lines[:number]):
            return False
        return group.column < indent or (follows_value and group.line <= 1 and not self._follows_first_line())

    def _follows_first_line(self) -> bool:
        """Go misses a foot there, unless it has already read on past the line's end for more of a plain text."""
        is_plain = getattr(self._before, "style", None) == ""
        return self._before.end_mark.line == 0 and bool(self.inline or not is_plain)


def _inline_comment(source: list[str], event: Any) -> str:
    mark = event.start_mark if _is_block_text(event) else event.end_mark
    found = _COMMENT.search(source[mark.line], mark.column)
    return found[0] if found else ""


def _is_block_text(event: Any) -> bool:
    return getattr(event, "style", "") in ("|", ">")


def last_line(event: Any, lines: list[str]) -> int:
    """Text after `|` or `>` ends at the start of the next line that is not empty, unless it ends the document."""
    line: int = event.end_mark.line
    if _is_block_text(event) and not event.end_mark.column:
        line -= 1
        while not lines[line].strip():
            line -= 1
    return line


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
