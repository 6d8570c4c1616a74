"""A write defaults and shapes its object twice, for the field manager and for storage. Little changes in between."""

from collections.abc import Callable

import orjson

from ..meta.objects import Object
from .plans import Keys
from .scheme import Codec

LARGE_PARTS = ("spec", "status")


class Shaper:
    """One write's `Codec.default` and `Codec.shape`. They walk nothing twice: comparing JSON is far cheaper.

    A result may share its spec, its status and its managedFields with the argument.
    """

    __slots__ = ("_codec", "_defaulted", "_parts", "_settled")

    def __init__(self) -> None:
        self._codec: Codec | None = None
        self._defaulted = b""
        self._parts: Object = {}  # those of that object, in shape
        self._settled: Keys = ()

    def default(self, codec: Codec, obj: Object) -> None:
        codec.default(obj)
        if codec.typed and "spec" in obj:  # the others have few defaults
            self._codec, self._defaulted, self._parts = codec, _read_by_defaults(obj), {}

    def shape(self, codec: Codec, obj: Object, stored: Object | None) -> Object:
        """For the object that has just been defaulted. Most updates leave the stored spec or status alone."""
        if not codec.typed:
            return codec.shape(obj)
        untouched = tuple(name for name in LARGE_PARTS if _is_as_stored(obj, stored, name)) if stored else ()
        shaped = past_managed_fields(codec.shape, obj, untouched)
        self._parts = {name: shaped[name] for name in LARGE_PARTS if name in shaped}
        return shaped

    def vouch_for(self, *parts: str) -> None:
        """For the server's own edit of a stored object: it needs no defaults, and these parts are in shape."""
        self._settled = parts

    def finish(self, codec: Codec, obj: Object) -> Object:
        """As it is stored. Defaults are idempotent, so they run only if something that they read has changed."""
        if self._settled:
            return past_managed_fields(codec.shape, obj, self._settled)
        if codec is self._codec and _read_by_defaults(obj) == self._defaulted:
            return past_managed_fields(codec.shape, obj | self._parts, tuple(self._parts))
        codec.default(obj)
        return past_managed_fields(codec.shape, obj, ()) if codec.typed else codec.shape(obj)


def _is_as_stored(obj: Object, stored: Object, name: str) -> bool:
    """In the same order too, and with `true` told from 1."""
    return name in obj and obj[name] == stored.get(name) and orjson.dumps(obj[name]) == orjson.dumps(stored[name])


def _read_by_defaults(obj: Object) -> bytes:
    meta = obj["metadata"]
    described = meta.get("name"), meta.get("labels"), meta.get("annotations")
    return orjson.dumps(obj | {"metadata": described}, option=orjson.OPT_SORT_KEYS)


def past_managed_fields(convert: Callable[[Object, Keys], Object], obj: Object, untouched: Keys) -> Object:
    """Convert a built-in object, and hand on its entries as they are. They are half of it, and last in its metadata."""
    if not (entries := obj["metadata"].get("managedFields")):
        return convert(obj, untouched)
    meta = obj["metadata"].copy()
    del meta["managedFields"]
    converted = convert(obj | {"metadata": meta}, untouched)
    converted["metadata"]["managedFields"] = entries
    return converted
