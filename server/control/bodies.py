"""The bodies of logged writes. They are kept as they came, and read only if a test looks."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import orjson

from ...registry.catalog.resource import Endpoint
from ...registry.meta.errors import ApiError
from ...registry.schema.body import PROTOBUF, read_delete_options, read_object
from ...registry.schema.errors import DecodeError
from ..target import Target

KEPT_BYTES = 16 * 2**20


@dataclass(slots=True)
class Body:
    data: bytes
    content_type: str
    endpoint: Endpoint | None  # None for a delete, whose body is its options

    @classmethod
    def of(cls, target: Target, endpoint: Endpoint) -> "Body":
        content_type = target.http.headers.get("Content-Type", "")
        return cls(target.received or b"", content_type, None if target.http.method == "DELETE" else endpoint)

    def parse(self) -> Any:
        """None once it has been dropped, and the bytes themselves if they cannot be read."""
        try:
            return self._parse() if self.data else None
        except (ApiError, DecodeError, ValueError):
            return self.data

    def _parse(self) -> Any:
        if self.content_type.startswith(PROTOBUF):
            if self.endpoint is None:
                return read_delete_options(self.data, PROTOBUF)
            return read_object(self.data, PROTOBUF, self.endpoint.codec, "Ignore", [])
        if "yaml" in self.content_type:
            from ...registry.schema.yaml_text import parse_yaml

            return parse_yaml(self.data)
        return orjson.loads(self.data)


class Bodies:
    """The oldest are emptied to make room."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: deque[Body] = deque()
        self._size = 0

    def keep(self, body: Body) -> Body:
        self._kept.append(body)
        self._size += len(body.data)
        while self._size > KEPT_BYTES or len(self._kept) > self._most:
            oldest = self._kept.popleft()
            self._size -= len(oldest.data)
            oldest.data = b""
        return body
