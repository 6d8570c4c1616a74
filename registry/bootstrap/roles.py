"""The default roles and bindings. scripts/record_roles.py records them from the real server."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from ..authorization.rules import GROUP
from ..meta.objects import Object

if TYPE_CHECKING:
    from ..registry import Registry


def objects(registry: "Registry") -> Iterator[Object]:
    for obj in orjson.loads(Path(__file__).with_suffix(".json").read_bytes()):
        meta = obj["metadata"]
        meta["labels"] = {"kubernetes.io/bootstrapping": "rbac-defaults", **meta.get("labels", {})}
        meta["annotations"] = {"rbac.authorization.kubernetes.io/autoupdate": "true"}
        yield {"apiVersion": f"{GROUP}/v1", **obj}
