"""The default roles and bindings. scripts/record_roles.py records them from the real server."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from ..auth.rules import GROUP
from ..meta.objects import Object


def objects() -> Iterator[Object]:
    for obj in orjson.loads(Path(__file__).with_suffix(".json").read_bytes()):
        meta = obj["metadata"]
        meta["labels"] = {"kubernetes.io/bootstrapping": "rbac-defaults", **meta.get("labels", {})}
        meta["annotations"] = {"rbac.authorization.kubernetes.io/autoupdate": "true"}
        yield {"apiVersion": f"{GROUP}/v1", **obj}
