"""Validating webhooks run at the same time."""

import asyncio

from ...meta.errors import ApiError
from ..plugin import Attributes
from .hook import Hook, Question


async def call_together(hooks: list[Hook], attributes: Attributes) -> None:
    """All are heard out, for their warnings. The refusal that came first is the answer."""
    refusals: list[ApiError] = []

    async def ask(hook: Hook, question: Question) -> None:
        try:
            await hook.ask(attributes, question)
        except ApiError as refusal:
            refusals.append(refusal)

    asked = [(hook, question) for hook in hooks if (question := await hook.question_for(attributes))]
    await asyncio.gather(*(ask(hook, question) for hook, question in asked))
    if refusals:
        raise refusals[0]
