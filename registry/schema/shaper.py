"""A write shapes its object twice, for the field manager and for storage. Most specs do not change in between."""

import orjson

from ..meta.objects import Object
from .scheme import Codec


class Shaper:
    """One write's `Codec.shape`, which does not walk the same spec again: comparing JSON is several times cheaper."""

    _codec: Codec | None = None
    _given = _shaped = b""  # the last spec, before and after

    def shape(self, codec: Codec, obj: Object) -> Object:
        if not codec.typed or "spec" not in obj:
            return codec.shape(obj)
        given = orjson.dumps(obj["spec"])
        if codec is self._codec and given in (self._given, self._shaped):
            return codec.shape_around(obj | {"spec": orjson.loads(self._shaped)}, "spec")
        shaped = codec.shape(obj)
        if "spec" in shaped:
            self._codec, self._given, self._shaped = codec, given, orjson.dumps(shaped["spec"])
        return shaped
