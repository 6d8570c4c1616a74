"""The default roles and bindings."""

import time
from collections.abc import Iterator

from facts import Row

from harness import Get

KINDS = ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")


def default_roles(get: Get) -> dict[str, Row]:
    rows, before = {}, None
    while not rows or rows != before:  # the server is still making them when it first answers
        time.sleep(3)
        rows, before = {name: row for kind in KINDS for name, row in _rows(get, kind)}, rows
    return rows


def _rows(get: Get, kind: str) -> Iterator[tuple[str, Row]]:
    """Without what all of them share, which bootstrap/roles.py adds again."""
    for item in get(f"/apis/rbac.authorization.k8s.io/v1/{kind.lower()}s")["items"]:
        meta = item.pop("metadata")
        del meta["labels"]["kubernetes.io/bootstrapping"]
        labels = {"labels": meta["labels"]} if meta["labels"] else {}
        yield f"{kind}/{meta.get('namespace', '')}/{meta['name']}", labels | item
