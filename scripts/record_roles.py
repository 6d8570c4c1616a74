"""Record the default roles and bindings of a real kube-apiserver into registry/bootstrap/roles.json."""

import json
import time
from pathlib import Path

from harness import Get, real_documents

TARGET = Path(__file__).parents[1] / "registry" / "bootstrap" / "roles.json"
KINDS = ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")


def facts(get: Get, kind: str) -> list[dict]:
    """Without what all of them share, which roles.py adds again."""
    found = []
    for item in get(f"/apis/rbac.authorization.k8s.io/v1/{kind.lower()}s")["items"]:
        meta = item["metadata"]
        del meta["labels"]["kubernetes.io/bootstrapping"]
        item["metadata"] = {key: meta[key] for key in ("name", "namespace", "labels") if meta.get(key)}
        found.append({"kind": kind, **item})
    return found


def main() -> None:
    with real_documents() as get:
        objects, before = [], None
        while not objects or objects != before:  # the server is still making them when it first answers
            time.sleep(3)
            objects, before = [found for kind in KINDS for found in facts(get, kind)], objects
    lines = (json.dumps(found, separators=(",", ":")) for found in objects)
    TARGET.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
