"""Webhooks and policies can ask to run once more if the object changes after their turn."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ...meta.objects import Object, clone, same
from ..plugin import Attributes


@dataclass
class Turns:
    """What a plugin keeps between the two passes, with its hooks or policies by their keys."""

    content: set[Hashable] = field(default_factory=set)  # they want to see changes, and there has been none
    due: set[Hashable] = field(default_factory=set)
    last_result: Object | None = None

    @classmethod
    def begin_pass(cls, plugin: str, attributes: Attributes) -> "Turns":
        turns: Turns = attributes.memory.setdefault(plugin, cls())
        if attributes.second_pass and not same(attributes.obj, turns.last_result):
            turns.note_change(attributes)
        return turns

    def skips(self, key: Hashable, attributes: Attributes) -> bool:
        return attributes.second_pass and key not in self.due

    def note_change(self, attributes: Attributes) -> None:
        attributes.run_again = True
        self.due |= self.content
        self.content.clear()

    def end_pass(self, attributes: Attributes) -> None:
        if self.content and not attributes.second_pass:
            self.last_result = clone(attributes.obj)
