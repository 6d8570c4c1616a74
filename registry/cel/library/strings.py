"""Functions on strings. Positions count characters."""

import string
from typing import Any

from ..errors import EvalError
from ..functions import declare
from ..meter import Meter, tenth

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_QUOTED = str.maketrans({raw: f"\\{letter}" for raw, letter in zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True)})
_SPACE = string.whitespace + "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def _within(index: int, limit: float) -> int:
    if not 0 <= index <= limit:
        raise EvalError(f"index out of range: {index}")
    return index


def _substring(text: str, start: int, end: int | None = None) -> str:
    if end is not None and start > end:
        raise EvalError(f"invalid substring range. start: {start}, end: {end}")
    return text[_within(start, len(text)) : None if end is None else _within(end, len(text))]


def _index_of(text: str, part: str, offset: int = 0) -> int:
    return text.find(part, _within(offset, float("inf"))) if part else offset


def _last_index_of(text: str, part: str, offset: int | None = None) -> int:
    if offset is None:
        return text.rfind(part)
    if not part:
        return offset
    return text.rfind(part, 0, offset + len(part)) if _within(offset, float("inf")) < len(text) else -1


def _replace(meter: Meter, text: str, old: str, new: str, limit: int = -1) -> str:
    count = text.count(old)
    meter.allot(len(text) + len(new) * (count if limit < 0 else min(count, limit)))
    return text.replace(old, new, limit)


def _split(meter: Meter, text: str, separator: str, limit: int = -1) -> list[str]:
    meter.allot(len(text) + 64 * text.count(separator))
    if limit == 0:
        return []
    if separator:
        return text.split(separator, max(limit - 1, -1))
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


def _join(meter: Meter, items: list[Any], separator: str = "") -> str:
    if any(type(item) is not str for item in items):
        raise EvalError("no such overload: join(list)")
    size = sum(map(len, items)) + len(separator) * len(items)
    meter.spend(tenth(2 * size), len(items))
    meter.allot(size)
    return separator.join(items)


def _first(size: int, *_: int) -> int:
    return size


def _one_pass(size: int, *_: int) -> int:
    return tenth(size)


def _two_passes(size: int, *_: int) -> int:
    return tenth(2 * size)


OVERLOADS = [
    declare("string .contains(string) -> bool", str.__contains__, cost=lambda text, part: tenth(text) * tenth(part)),
    declare("string .startsWith(string) -> bool", str.startswith, cost=lambda text, part: tenth(part)),
    declare("string .endsWith(string) -> bool", str.endswith, cost=lambda text, part: tenth(part)),
    declare("string .charAt(int) -> string", lambda text, index: text[_within(index, len(text)) : index + 1]),
    declare("string .lowerAscii() -> string", lambda text: text.translate(_LOWER), cost=tenth, size=_first),
    declare("string .upperAscii() -> string", lambda text: text.translate(_UPPER), cost=tenth, size=_first),
    declare("string .trim() -> string", lambda text: text.strip(_SPACE), cost=tenth, size=_first),
    declare(
        "strings.quote(string) -> string",
        lambda text: f'"{text.translate(_QUOTED)}"',
        cost=tenth,
        size=lambda size: 2 * size + 2,
    ),
    *(declare(f"list(string) .join({params}) -> string", _join, metered=True) for params in ("", "string")),
    *(
        overload
        for more in ("", ", int")
        for overload in (
            declare(f"string .indexOf(string{more}) -> int", _index_of, cost=_one_pass),
            declare(f"string .lastIndexOf(string{more}) -> int", _last_index_of, cost=_one_pass),
            declare(f"string .substring(int{more}) -> string", _substring, cost=_one_pass, size=_first),
            declare(f"string .replace(string, string{more}) -> string", _replace, metered=True, cost=_two_passes),
            declare(
                f"string .split(string{more}) -> list(string)", _split, metered=True, cost=_two_passes, size=_first
            ),
        )
    ),
]
