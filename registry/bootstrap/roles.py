"""The default roles and bindings. scripts/generate_schema records them from the real server."""

from collections.abc import Iterator
from pathlib import Path

from ..auth.rules import GROUP, accesses_of, rule_allows
from ..meta.objects import Object, annotations_of
from ..meta.users import User
from ..versions.differences import read_rows
from ..versions.features import Features, features_of
from .gated_roles import GRANTS, Rows, widen_scheduler, with_grants

_AUTOUPDATE = "rbac.authorization.kubernetes.io/autoupdate"


def objects(*, features: Features) -> Iterator[Object]:
    for key, row in _rows(features).items():
        kind, namespace, name = key.split("/")
        meta: Object = {"name": name, "namespace": namespace} if namespace else {"name": name}
        meta["labels"] = {"kubernetes.io/bootstrapping": "rbac-defaults", **row.pop("labels", {})}
        meta["annotations"] = {_AUTOUPDATE: "true"}
        yield {"apiVersion": f"{GROUP}/v1", "kind": kind, "metadata": meta, **row}


def _rows(features: Features) -> Rows:
    base, usual = Path(__file__).with_suffix(".json"), features_of(features.version)
    rows = read_rows(base, features.version)
    for gate, grants in GRANTS.items():
        if features.on(gate) != usual.on(gate):
            rows = with_grants(rows, grants, read_rows(base, grants.since) if features.on(gate) else {})
    if features.on("DynamicResourceAllocation") and not features.since("1.34"):
        widen_scheduler(rows)
    return rows


def reconciled_role(obj: Object, default: Object) -> Object:
    """A role or a binding gains what the default one has, and loses nothing, unless its user has opted out."""
    if annotations_of(obj).get(_AUTOUPDATE) == "false":
        return obj
    for name in ("labels", "annotations"):
        obj["metadata"][name] = default["metadata"][name] | obj["metadata"].get(name, {})
    rules, subjects = obj.get("rules") or [], obj.get("subjects") or []
    if missing := [rule for rule in default.get("rules") or () if not _is_covered(rule, rules)]:
        obj["rules"] = rules + missing
    if missing := [subject for subject in default.get("subjects") or () if subject not in subjects]:
        obj["subjects"] = subjects + missing
    return obj


def _is_covered(wanted: Object, rules: list[Object]) -> bool:
    return all(any(rule_allows(rule, access) for rule in rules) for access in accesses_of(wanted, User("")))
