"""Which piece of a document each comment belongs to."""

from dataclasses import dataclass, field
from typing import Any

import yaml

from .gaps import BEFORE, BREAK, Gap, Group


@dataclass
class _Block:
    column: int
    is_mapping: bool
    is_indented: bool = True  # a list may have its dashes in line with its key
    children: int = 0
    keys: list[Any] = field(default_factory=list)

    @property
    def is_at_key(self) -> bool:
        return self.is_mapping and self.children % 2 == 1


class Comments:
    """Each table is by the parser's event. None stands for the end of the document."""

    def __init__(self, source: str, events: list[Any]) -> None:
        self.heads: dict[Any, str] = {}
        self.after_dashes: dict[Any, str] = {}  # between a dash and the first key of its item
        self.inlines: dict[Any, str] = {}
        self.feet: dict[Any, str] = {}  # below an item of a list, or below all that a key has
        self.keys: set[Any] = set()
        self.apart_from_top: Any = None  # the first piece, if an empty line parts it from the comments above
        self._source = BREAK.split(source)
        self._has_crlf = "\r\n" in source
        self._open = [_Block(0, is_mapping=False)]  # the document, and the blocks in it
        self._closed: list[_Block] = []  # since the last piece of content
        self._last: Any = None
        self._indent = 0
        self._foot_owner: Any = None  # of a foot just below the last piece, if that is a value
        self._value_feet: dict[Any, str] = {}  # by the key, which had a foot of its own already
        self._read(events)

    def _read(self, events: list[Any]) -> None:
        brackets = 0
        for event in events:
            if brackets:
                brackets += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                self._in_brackets(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._closed.append(self._open.pop())
            elif isinstance(event, yaml.CollectionStartEvent) and not event.flow_style:
                self._begin_block(event)
            else:
                brackets = int(isinstance(event, yaml.CollectionStartEvent))
                self._content(event)
        head, foot = self._cross(self._gap_to(None))
        self.heads[None] = foot or head
        for key, foot in self._value_feet.items():
            self.feet[key] = f"{foot}\n\n{self.feet[key]}"

    def _begin_block(self, event: Any) -> None:
        block = _Block(event.end_mark.column, isinstance(event, yaml.MappingStartEvent))
        parent = self._open[-1]
        parent.children += 1
        if parent.is_mapping and self._source[event.end_mark.line][parent.column :].startswith("-"):
            block.column, block.is_indented = parent.column, False
        self._open.append(block)

    def _in_brackets(self, event: Any) -> None:
        self.heads[event] = "\n".join(line.lstrip() for line in self._gap_to(event).lines if line)

    def _content(self, event: Any) -> None:
        self.heads[event], foot = self._cross(gap := self._gap_to(event))
        block = self._open[-1]
        block.children += 1
        if block.is_at_key:
            block.keys.append(event)
            self.keys.add(event)
        if gap.after_dash and block.is_at_key:
            self.after_dashes[event] = gap.after_dash
        elif gap.after_dash:
            self.heads[event] = f"{self.heads[event]}\n{gap.after_dash}".lstrip()
        if foot and block.is_at_key:  # it goes back to the key before, if there is one
            self.feet[block.keys[-2:][0]] = foot
        elif foot and not isinstance(event, yaml.CollectionStartEvent):  # brackets lose it
            self.feet[self._owner(block, event)] = foot
        is_empty = event.start_mark.index == event.end_mark.index
        self._foot_owner = None if block.is_at_key or is_empty else self._owner(block, event)
        self._indent = block.column

    def _owner(self, block: _Block, value: Any) -> Any:
        return block.keys[-1] if block.is_mapping else value

    def _gap_to(self, event: Any) -> Gap:
        gap = Gap(self._source, self._last, event, self._has_crlf)
        if gap.inline:
            self.inlines[self._last] = gap.inline
        if self._last is None and gap.lines[-1:] == [""]:
            self.apart_from_top = event
        self._last = event
        return gap

    def _cross(self, gap: Gap) -> tuple[str, str]:
        """Give out the feet in the gap. Returns the head and the foot that are left for what follows it."""
        groups = gap.groups(self._indent, follows_value=self._foot_owner is not None)
        waiting = list(groups)
        if self._foot_owner and (foot := _take_feet(waiting, BEFORE)):
            self._add_foot(self._foot_owner, foot)
        end = BEFORE
        for block in self._closed:  # each ends at the first comment that is in line with it
            if block.is_indented:
                otherwise = len(self._source) if gap.is_last and block.column == 0 else end
                end = max(end, next((group.line for group in groups if group.column == block.column), otherwise))
            if block.is_mapping and (foot := _take_feet(waiting, end)):
                self.feet[block.keys[-1]] = foot
        self._closed.clear()
        head, foot = ("\n".join(group.text for group in waiting if group.is_foot == wanted) for wanted in (False, True))
        return head, foot

    def _add_foot(self, owner: Any, foot: str) -> None:
        if owner not in self.feet:
            self.feet[owner] = foot
        elif owner in self.keys:
            self._value_feet[owner] = foot
        else:
            self.feet[owner] += f"\n{foot}"


def _take_feet(waiting: list[Group], line: int) -> str:
    taken = []
    while waiting and waiting[0].is_foot and waiting[0].due <= line:
        taken.append(waiting.pop(0).text)
    return "\n".join(taken)
