"""The default roles and bindings. scripts/generate_schema records them from the real server."""

from collections.abc import Iterator
from pathlib import Path

from ..auth.rules import GROUP
from ..meta.objects import Object
from ..versions.differences import read_rows
from ..versions.features import Features


def objects(*, features: Features) -> Iterator[Object]:
    for key, row in read_rows(Path(__file__).with_suffix(".json"), features.version).items():
        kind, namespace, name = key.split("/")
        meta: Object = {"name": name, "namespace": namespace} if namespace else {"name": name}
        meta["labels"] = {"kubernetes.io/bootstrapping": "rbac-defaults", **row.pop("labels", {})}
        meta["annotations"] = {"rbac.authorization.kubernetes.io/autoupdate": "true"}
        yield {"apiVersion": f"{GROUP}/v1", "kind": kind, "metadata": meta, **row}
