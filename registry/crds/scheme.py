"""The versions of a custom kind. There is no hub: admission and validation see the version that was sent."""

from functools import partial

import orjson

from ...storage.record import Record
from ..egress.dialer import Dialer
from ..meta import errors
from ..meta.memo import remember
from ..meta.objects import Object, clone
from ..schema.scheme import Conversion, ConversionPending, Scheme
from .codec import CustomCodec
from .definition import Definition

_KEPT_CONVERSIONS = 256
_KEPT_VERDICTS = 2**16


class CustomScheme(Scheme):
    def __init__(self, dialer: Dialer, definition: Definition) -> None:
        versions = zip(definition.versions, definition.load()["spec"]["versions"], strict=True)
        self.by_version = {name: CustomCodec(name, definition.names["kind"], version) for name, version in versions}
        others = [
            (codec, Conversion()) for name, codec in self.by_version.items() if name != definition.storage_version
        ]
        super().__init__(self.by_version[definition.storage_version], [*others])
        self._dialer = dialer
        self._definition = definition
        self._webhook = definition.webhook
        self._converted: dict[tuple[bytes, str], Object] = {}
        self._up_to_date: dict[int, bool] = {}  # by the revision of a record
        self._status_unwritten: dict[int, bool] = {}
        schema = self.by_version[definition.storage_version].schema.root.source
        self.defaults_status = "default" in schema.get("properties", {}).get("status", {})

    def hub(self, api_version: str) -> str:
        return api_version

    def convert(self, obj: Object, api_version: str) -> Object:
        """For the field manager, which compares objects that are not pruned."""
        if obj["apiVersion"] == api_version:
            return obj
        if self._webhook is None or not obj["metadata"]:
            return self.codecs[api_version].shape(obj)
        key = orjson.dumps(obj), api_version
        if key not in self._converted:
            raise ConversionPending(partial(self._fetch, key))
        return clone(self._converted[key])

    async def _fetch(self, key: tuple[bytes, str]) -> None:
        (converted,) = await self._convert_each([orjson.loads(key[0])], key[1], as_stored=False)
        if len(self._converted) >= _KEPT_CONVERSIONS:
            del self._converted[next(iter(self._converted))]
        self._converted[key] = converted

    async def convert_all(self, objects: list[Object], api_version: str) -> list[Object]:
        foreign = [obj for obj in objects if obj["apiVersion"] != api_version]
        if not foreign:
            return objects
        converted = await self._convert_each(foreign, api_version, as_stored=True)
        for obj in converted:
            self.by_version[api_version].prune(obj)
        converted.reverse()
        return [obj if obj["apiVersion"] == api_version else converted.pop() for obj in objects]

    async def _convert_each(self, objects: list[Object], api_version: str, *, as_stored: bool) -> list[Object]:
        for obj in objects:
            if obj["apiVersion"] not in self.codecs:
                raise errors.unclassified(f"request to convert CR from an invalid group/version: {obj['apiVersion']}")
        title = f"conversion webhook of {self._definition.name}"
        if self._webhook and not self._dialer.reason_to_skip(title, self._webhook["clientConfig"]):
            from .conversion import convert_by_webhook

            objects = await convert_by_webhook(self._dialer, self._webhook, objects, api_version, as_stored=as_stored)
        return [self.codecs[api_version].shape(obj) for obj in objects]

    def note_unwritten_status(self, record: Record) -> None:
        """A create drops the status, and the real server shows its default on each read without storing it.

        So the first update of such an object is a write, even if it changes nothing.
        """
        remember(self._status_unwritten, record.revision, True, limit=_KEPT_VERDICTS)

    def has_unwritten_status(self, record: Record) -> bool:
        return record.revision in self._status_unwritten

    def written_under_this_spec(self, record: Record) -> bool:
        """False where that is not certain."""
        return self._definition.never_changed and record.revision > self._definition.revision

    def read(self, record: Record) -> Object:
        """Today's schema applies to an old object too."""
        obj = super().read(record)
        codec = self.by_version.get(obj["apiVersion"])
        if codec is None or self.written_under_this_spec(record) or self._up_to_date.get(record.revision):
            return obj
        codec.prune(obj)
        codec.default(obj)
        return codec.shape(obj)

    def serves_as_stored(self, record: Record, api_version: str) -> bool:
        if api_version != self.storage_version:
            return False
        if self.written_under_this_spec(record):
            return True
        if record.revision not in self._up_to_date:
            obj = self.read(record)
            verdict = obj["apiVersion"] == api_version and obj == super().read(record)
            remember(self._up_to_date, record.revision, verdict, limit=_KEPT_VERDICTS)
        return self._up_to_date[record.revision]
