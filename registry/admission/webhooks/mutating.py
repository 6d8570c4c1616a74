"""Mutating webhooks run one after another, and some run again if the object changed after their turn."""

from dataclasses import dataclass, field

from ...gocompat.text import quote
from ...meta import errors
from ...meta.objects import Object, clone, same
from ...patch.errors import PatchError
from ...patch.json_patch import apply_json_patch
from ...schema.errors import DecodeError
from ..plugin import CONNECT, Attributes
from .hook import Hook, Question


@dataclass
class _Turns:
    """What is kept between the two passes, with hooks by their keys."""

    content: set[tuple[str, str]] = field(default_factory=set)  # they want to see changes, and there has been none
    due: set[tuple[str, str]] = field(default_factory=set)
    last_result: Object | None = None

    def note_change(self) -> None:
        self.due |= self.content
        self.content.clear()


async def call_in_turn(hooks: list[Hook], attributes: Attributes) -> None:
    turns = attributes.memory.setdefault(__name__, _Turns())
    if attributes.second_pass and not same(attributes.obj, turns.last_result):
        turns.note_change()
    for hook in hooks:
        if attributes.second_pass and hook.key not in turns.due:
            continue
        if question := await hook.question_for(attributes):
            operations = await hook.ask(attributes, question)
            if operations and await _patch(hook, attributes, question, operations):
                attributes.run_again = True
                turns.note_change()
            if hook.settings["reinvocationPolicy"] == "IfNeeded":
                turns.content.add(hook.key)
    if turns.content and not attributes.second_pass:
        turns.last_result = clone(attributes.obj)


async def _patch(hook: Hook, attributes: Attributes, question: Question, operations: list[Object]) -> bool:
    """Whether that changed the object."""
    before, codec = question.review["object"], question.endpoint.codec
    if before is None:
        why = "attempted to modify the object, which is not supported for this operation"
        raise errors.internal_error(f"admission webhook {quote(hook.name)} {why}")
    try:
        patched = apply_json_patch(before, operations)
        if not isinstance(patched, dict):
            raise DecodeError("the patch does not leave an object")
        if any(patched.get(name, before[name]) != before[name] for name in ("apiVersion", "kind")):
            raise DecodeError("the patch changes the kind of the object")
        after = codec.decode(patched, [])
    except (PatchError, DecodeError) as error:
        raise errors.internal_error(str(error)) from error
    changed = not same(before, codec.shape(after))
    codec.default(after)
    if attributes.operation == CONNECT:
        attributes.obj = after
    else:
        scheme = attributes.request.endpoint.scheme
        (attributes.obj,) = await scheme.convert_all([codec.shape(after)], attributes.new["apiVersion"])
    return changed
