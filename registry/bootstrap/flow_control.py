from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..meta.objects import Object

if TYPE_CHECKING:
    from ..registry import Registry


def objects(registry: "Registry") -> Iterator[Object]:
    yield from ()
