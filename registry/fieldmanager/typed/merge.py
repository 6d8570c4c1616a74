"""Laying an applied value over a live one. The result shares parts with both."""

from collections import deque
from typing import Any

from .layout import Layout


def merge(layout: Layout, live: Any, applied: Any) -> Any:
    container: Any = dict if layout.by_field else list
    if layout.whole or not live or type(live) is not container or live == applied:
        return applied
    if applied is None:
        return live  # null claims a container and leaves its parts to their owners
    if type(applied) is not container:
        return applied
    return _merge_fields(layout, live, applied) if layout.by_field else _merge_elements(layout, live, applied)


def _merge_fields(layout: Layout, live: dict[str, Any], applied: dict[str, Any]) -> dict[str, Any]:
    merged = live | applied
    for name, value in applied.items():
        if type(value) is not str and (before := live.get(name)):
            merged[name] = merge(layout[name][1], before, value)
    return merged


def _merge_elements(layout: Layout, live: list[Any], applied: list[Any]) -> list[Any]:
    """Applied elements come in their own order, and the others stay behind the element that they followed."""
    child = layout.element
    live_steps = layout.elements.steps(live)
    bases: dict[str, Any] = {}
    for step, element in zip(live_steps, live, strict=True):
        bases[step] = None if step in bases else element  # an apply replaces elements that share a key
    steps = layout.elements.steps(applied)
    merged = {step: merge(child, bases.get(step), element) for step, element in zip(steps, applied, strict=True)}
    if steps == live_steps and len(merged) == len(steps):
        return list(merged.values())

    pending = deque(merged)
    shared = deque(step for step in merged if step in bases)
    result = []
    for step, element in zip(live_steps, live, strict=True):
        if step not in merged:
            result.append(element)
        elif not shared:
            if pending:
                result.append(merged[pending.popleft()])
        elif step == shared[0]:
            while pending[0] != step:
                result.append(merged[pending.popleft()])
            result.append(merged[pending.popleft()])
            shared.popleft()
    return result + [merged[step] for step in pending]
