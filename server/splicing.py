"""Long answers made of JSON that is encoded already. In each, the list to be filled is the last field of `empty`."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

import orjson

from ..registry.gocompat.text import dump_json
from ..registry.meta.objects import Object
from .responses import SLICE_BYTES
from .transport.messages import LongBody

_END = b"]}\n"
_ENTRIES = b',"managedFields":'


def splice_arrays(empty: Object, arrays: list[bytes]) -> LongBody:
    """With the items of all the arrays, of which only a lone one may be empty."""
    head = _head(empty)
    slices = ((b"," if index else head) + memoryview(array)[1:-1] for index, array in enumerate(arrays))
    return LongBody(len(head) + sum(map(len, arrays)) - len(arrays) - 1 + len(_END), chain(slices, [_END]))


def splice_items(empty: Object, items: list[bytes], omitting: Object) -> LongBody:
    """Each item starts with the fields in `omitting`, and loses them. The slices are cut as they are sent."""
    head, skip = _head(empty), len(dump_json(omitting)) if omitting else 1
    size = len(head) + sum(map(len, items)) + len(items) * (len(b",{") - skip) - bool(items) + len(_END)
    count, trim = max(1, len(items) * SLICE_BYTES // size), itemgetter(slice(skip, None))

    def slices() -> Iterator[bytes]:
        yield head
        for start in range(0, len(items), count):
            trimmed = list(map(trim, items[start : start + count]))
            trimmed[0] = (b",{" if start else b"{") + trimmed[0]
            yield b",{".join(trimmed)
        yield _END

    return LongBody(size, slices())


def parse_past_entries(data: bytes) -> Object:
    """A built-in object whose managedFields stay encoded, to be sent on. They are half of it, and end its metadata."""
    if (start := data.find(_ENTRIES) + len(_ENTRIES)) >= len(_ENTRIES):
        end = data.find(b"]", start) + 1  # they hold no other list
        try:
            obj: Object = orjson.loads(data[:start] + b"0" + data[end:])
            if obj["metadata"].get("managedFields") == 0:  # or else they were those of a template
                obj["metadata"]["managedFields"] = orjson.Fragment(data[start:end])
                return obj
        except orjson.JSONDecodeError:  # the bracket was in a string, which now lacks its opening quote
            pass
    whole: Object = orjson.loads(data)
    return whole


def _head(empty: Object) -> bytes:
    return dump_json(empty).removesuffix(b"]}")
