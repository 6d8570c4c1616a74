"""Dotted paths such as `spec.containers.[name=app].args.0`, as replacements and vars write them."""

import re
from collections.abc import Iterator
from typing import Any

from ..errors import ManifestError
from .fieldspec import Slot, split_path
from .model import regex
from .scalars import is_null, is_scalar, resolve, text_of

UNSET: Any = object()  # in a slot that was just made
_MATCH = re.compile(r"\[([^=]*)=(.*)\]", re.DOTALL)
_INDEX = re.compile(r"[0-9]{1,9}")


class Braced(dict[str, Any]):
    """A map that was `{}`, or was made below one. kustomize prints it in braces, where a blank is "" and not null."""


def steps_of(path: str) -> list[str]:
    """Dots between brackets do not split: `[a.b]` is a key, and `[name=a.b]` picks from a list."""
    steps: list[str] = []
    for part in split_path(path, "."):
        if steps and steps[-1].startswith("[") and not steps[-1].endswith("]"):
            steps[-1] += f".{part}"
        else:
            steps.append(part)
    return [step.strip("[]") if step.startswith("[") and "." in step and "=" not in step else step for step in steps]


def look_up(value: Any, steps: list[str]) -> Any:
    """The one value at a path, or None. `[key=value]` means the first element with exactly that value."""
    for step in filter(None, map(str.strip, steps)):
        if isinstance(value, dict) and not _INDEX.fullmatch(step):
            value = value.get(step)
        elif not isinstance(value, list) or not value:
            return None
        elif match := _MATCH.fullmatch(step):
            value = next((item for item in value if _key_text(item, match[1]) == match[2]), None)
        elif step == "-":
            value = value[-1]
        else:
            value = value[int(step)] if _INDEX.fullmatch(step) and int(step) < len(value) else None
    return value


def find(slot: Slot, steps: list[str], create: bool) -> Iterator[tuple[Slot, list[str]]]:
    """Every slot that the path reaches, with the steps that are left if it runs into a string first."""
    value = slot.get()
    if not steps or isinstance(value, str):
        yield slot, steps
        return
    step, *rest = steps
    picks = bool(step == "*" or _INDEX.fullmatch(step) or _MATCH.fullmatch(step))
    if value is UNSET or is_null(value):
        if not create:
            return
        value = [] if picks else Braced() if isinstance(slot.holder, Braced) else {}
        slot.set(value)
    elif type(value) is dict and not value:
        value = Braced()
        slot.set(value)
    if not isinstance(value, list if picks else dict):
        raise ManifestError(f"expected a {'list' if picks else 'map'} before {step!r}")
    if isinstance(value, list):
        keys: list[Any] = _positions(value, step, create)
    else:
        keys = [step] if create or step in value else []
        value.update({key: UNSET for key in keys if key not in value})
    for key in keys:
        yield from find(Slot(value, key), rest, create)


def _positions(items: list[Any], step: str, create: bool) -> list[int]:
    """Here the value of `[key=value]` is a regular expression that may fit anywhere."""
    if step == "*":
        return list(range(len(items)))
    if match := _MATCH.fullmatch(step):
        key, pattern = match[1], regex(match[2])
        texts = [_key_text(item, key) for item in items]
        found = [position for position, text in enumerate(texts) if text is not None and pattern.search(text)]
        if found or not create:
            return found
        items.append({key: resolve(match[2])} if key else resolve(match[2]))
        return [len(items) - 1]
    if create and int(step) == len(items):
        items.append(UNSET)
    if int(step) >= len(items):
        raise ManifestError(f"index {step} is past the end of a list of {len(items)}")
    return [int(step)]


def _key_text(item: Any, key: str) -> str | None:
    if not key:
        return text_of(item) if is_scalar(item) else None
    return text_of(item[key]) if isinstance(item, dict) and key in item else None
