"""Mutating webhooks run one after another, and some run again if the object changed after their turn."""

from ...gocompat.text import quote
from ...meta import errors
from ...meta.objects import Object, same
from ...patch.errors import PatchError
from ...patch.json_patch import apply_json_patch
from ...schema.errors import DecodeError
from ..dynamic.reinvocation import Turns
from ..dynamic.review import replace_object
from ..plugin import Attributes
from .hook import Hook, Question


async def call_in_turn(hooks: list[Hook], attributes: Attributes) -> None:
    turns = Turns.begin_pass(__name__, attributes)
    for hook in hooks:
        if turns.skips(hook.key, attributes):
            continue
        if question := await hook.question_for(attributes):
            operations = await hook.ask(attributes, question)
            if operations and await _patch(hook, attributes, question, operations):
                turns.note_change(attributes)
            if hook.settings["reinvocationPolicy"] == "IfNeeded":
                turns.content.add(hook.key)
    turns.end_pass(attributes)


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
    await replace_object(attributes, question.endpoint, after)
    return changed
