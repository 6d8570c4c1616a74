"""Write registry/schema/{table,resources,unserved}.json from the real kube-apiserver 1.34 (linux-amd64).

    python scripts/generate_schema

It runs the real server (see reference.py) on loopback for a few seconds.
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from facts import META, Row, Table
from gotypes import GoType, Program

sys.path.append(str(Path(__file__).parents[1]))

from harness import Get, real_documents
from reference import find_program

OUTPUT = Path(__file__).parents[2] / "registry" / "schema"
API_PACKAGES = ("io.k8s.api.", "io.k8s.apiextensions-apiserver.pkg.apis.", "io.k8s.kube-aggregator.pkg.apis.")
# Kinds that cross the wire, yet appear in no OpenAPI document.
UNSERVED_KINDS = {
    META + "Table": "meta.k8s.io/v1",
    META + "PartialObjectMetadata": "meta.k8s.io/v1",
    META + "PartialObjectMetadataList": "meta.k8s.io/v1",
    "io.k8s.api.apidiscovery.v2.APIGroupDiscoveryList": "apidiscovery.k8s.io/v2",
    "io.k8s.api.admission.v1.AdmissionReview": "admission.k8s.io/v1",
    "io.k8s.api.policy.v1beta1.Eviction": "policy/v1beta1",
    "io.k8s.api.autoscaling.v2beta1.HorizontalPodAutoscaler": "autoscaling/v2beta1",
    "io.k8s.api.autoscaling.v2beta2.HorizontalPodAutoscaler": "autoscaling/v2beta2",
}


def served_schemas(get: Get) -> dict[str, Row]:
    schemas: dict[str, Row] = {}
    for path in sorted(get("/openapi/v3")["paths"]):
        schemas |= get(f"/openapi/v3/{path}")["components"].get("schemas", {})
    return schemas


def served_resources(get: Get) -> Iterable[Row]:
    versions = [version["groupVersion"] for group in get("/apis")["groups"] for version in group["versions"]]
    for path in ["/api/v1", *(f"/apis/{version}" for version in versions)]:
        document = get(path)
        for resource in document["resources"]:
            resource.pop("storageVersionHash", None)
        yield {"groupVersion": document["groupVersion"], "resources": document["resources"]}


def type_rows(schemas: dict[str, Row], structs: dict[str, GoType]) -> dict[str, Row]:
    table = Table(schemas)
    for name in [*schemas, *UNSERVED_KINDS]:
        table.add(structs[name])
    for name, api_version in UNSERVED_KINDS.items():
        table.rows[name] |= {"kinds": [[api_version, name.rpartition(".")[2]]]}
    return dict(sorted(table.rows.items()))


def other_kinds(rows: dict[str, Row], structs: dict[str, GoType]) -> dict[str, list[str]]:
    """The kinds that the server knows only well enough to refuse: alpha, beta and removed versions."""
    groups = {
        name.split(".")[-3]: row["kinds"][0][0].rpartition("/")[0] for name, row in rows.items() if "kinds" in row
    }
    groups |= {"extensions": "extensions"}
    kinds: dict[str, list[str]] = {}
    for name, go_type in sorted(structs.items()):
        package, version, kind = f".{name}".split(".")[-3:]
        versioned = name.startswith(API_PACKAGES) and package in groups and re.fullmatch(r"v\d\w*", version)
        if versioned and name not in rows and any(field.name == "TypeMeta" for field in go_type.fields()):
            kinds.setdefault(f"{groups[package]}/{version}".lstrip("/"), []).append(kind)
    return kinds


def write_rows(name: str, rows: dict[str, Any]) -> None:
    lines = ",\n".join(f"{compact(key)}:{compact(row)}" for key, row in rows.items())
    (OUTPUT / name).write_text(f"{{\n{lines}\n}}\n")


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def main() -> None:
    with real_documents() as get:
        schemas, groups = served_schemas(get), list(served_resources(get))
    structs = {go_type.name: go_type for go_type in Program(find_program("kube-apiserver")).named_structs()}
    rows = type_rows(schemas, structs)
    write_rows("table.json", rows)
    write_rows("unserved.json", other_kinds(rows, structs))
    lines = ",\n".join(compact(group).replace('{"name":', '\n  {"name":') for group in groups)
    (OUTPUT / "resources.json").write_text(f"[\n{lines}\n]\n")
    print(f"{len(rows)} types, {len(groups)} group versions")


if __name__ == "__main__":
    main()
