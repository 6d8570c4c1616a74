"""Write registry/schema/table.json and resources.json from the real kube-apiserver 1.34 (linux-amd64).

    python scripts/generate_schema

It needs kube-apiserver and etcd, on PATH or in $K8S_PROGRAMS, and runs both on loopback for a few seconds.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from facts import META, Row, Table
from gotypes import Program

from server import Get, find_program, real_server

OUTPUT = Path(__file__).parents[2] / "registry" / "schema"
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


def type_rows(schemas: dict[str, Row]) -> dict[str, Row]:
    structs = {go_type.name: go_type for go_type in Program(find_program("kube-apiserver")).named_structs()}
    table = Table(schemas)
    for name in [*schemas, *UNSERVED_KINDS]:
        table.add(structs[name])
    for name, api_version in UNSERVED_KINDS.items():
        table.rows[name] |= {"kinds": [[api_version, name.rpartition(".")[2]]]}
    return dict(sorted(table.rows.items()))


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def main() -> None:
    with real_server() as get:
        schemas, groups = served_schemas(get), list(served_resources(get))
    rows = type_rows(schemas)
    lines = ",\n".join(f"{compact(name)}:{compact(row)}" for name, row in rows.items())
    (OUTPUT / "table.json").write_text(f"{{\n{lines}\n}}\n")
    lines = ",\n".join(compact(group).replace('{"name":', '\n  {"name":') for group in groups)
    (OUTPUT / "resources.json").write_text(f"[\n{lines}\n]\n")
    print(f"{len(rows)} types, {len(groups)} group versions")


if __name__ == "__main__":
    main()
