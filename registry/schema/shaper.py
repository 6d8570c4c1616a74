"""A write shapes its object twice, for the field manager and for storage. Most of it is in shape already."""

from collections.abc import Callable

import orjson

from ..meta.objects import Object
from .scheme import Codec


class Shaper:
    """One write's `Codec.shape`, which does not walk a spec that it knows: comparing JSON is several times cheaper.

    The result may share its spec and its managedFields with the argument.
    """

    _codec: Codec | None = None
    _given = _shaped = b""  # the last spec, before and after

    def start_from(self, codec: Codec, stored: Object) -> None:
        """What comes from storage is in shape, and many updates leave its spec alone."""
        if codec.typed and "spec" in stored:
            self._codec = codec
            self._given = self._shaped = orjson.dumps(stored["spec"])

    def shape(self, codec: Codec, obj: Object) -> Object:
        if not codec.typed:
            return codec.shape(obj)
        return past_managed_fields(lambda rest: self._shape(codec, rest), obj)

    def _shape(self, codec: Codec, obj: Object) -> Object:
        if "spec" not in obj:
            return codec.shape(obj)
        given = orjson.dumps(obj["spec"])
        if codec is self._codec and given == self._shaped:
            return codec.shape_around(obj, "spec")
        if codec is self._codec and given == self._given:
            return codec.shape_around(obj | {"spec": orjson.loads(self._shaped)}, "spec")
        shaped = codec.shape(obj)
        if "spec" in shaped:
            self._codec, self._given, self._shaped = codec, given, orjson.dumps(shaped["spec"])
        return shaped


def past_managed_fields(convert: Callable[[Object], Object], obj: Object) -> Object:
    """Convert a built-in object, and hand on its entries as they are. They are half of it, and last in its metadata."""
    meta = obj["metadata"].copy()
    if not (entries := meta.pop("managedFields", None)):
        return convert(obj)
    converted = convert(obj | {"metadata": meta})
    converted["metadata"]["managedFields"] = entries
    return converted
