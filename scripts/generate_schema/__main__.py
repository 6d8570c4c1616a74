"""Record a version's types, resources, default roles and feature gates from its real kube-apiserver (linux-amd64).

    python scripts/generate_schema [VERSION...]

It runs the real server (see reference.py) on loopback for a few seconds. Without a version, it records them all.
A version is kept as a difference from its neighbour, so record those further from 1.34 after it.
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fork
from facts import META, Row, Table
from gotypes import GoType, Program

sys.path.append(str(Path(__file__).parents[1]))

from gates import feature_gates
from roles import default_roles

from kubesim.registry.versions.differences import file_of, neighbour_of, read_rows
from kubesim.registry.versions.releases import DEFAULT_VERSION, VERSIONS, minor_of

from harness import Get, real_documents
from reference import control_plane

REGISTRY = Path(__file__).parents[2] / "registry"
# The groups whose beta versions are recorded too, for --runtime-config.
BETA_GROUPS = ("admissionregistration.k8s.io", "networking.k8s.io", "resource.k8s.io", "storage.k8s.io")
ALPHA_VERSION = "admissionregistration.k8s.io/v1alpha1"  # 1.33 has its mutating policies nowhere else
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


def is_wanted(path: str) -> bool:
    return "beta" not in path or path.split("/")[-2] in BETA_GROUPS


def served_schemas(get: Get) -> dict[str, Row]:
    schemas: dict[str, Row] = {}
    for path in sorted(filter(is_wanted, _parsed(get("/openapi/v3"))["paths"])):
        schemas |= _parsed(get(f"/openapi/v3/{path}"))["components"].get("schemas", {})
    return schemas


def _parsed(body: Any) -> Row:
    """Some documents come as plain text."""
    return json.loads(body) if isinstance(body, str) else body


def served_resources(get: Get) -> Iterable[tuple[str, list[Row]]]:
    versions = [version["groupVersion"] for group in get("/apis")["groups"] for version in group["versions"]]
    for path in ["/api/v1", *(f"/apis/{version}" for version in versions if is_wanted(version))]:
        document = get(path)
        for resource in document["resources"]:
            resource.pop("storageVersionHash", None)
        yield document["groupVersion"], document["resources"]


def type_rows(schemas: dict[str, Row], structs: dict[str, GoType]) -> dict[str, Row]:
    table = Table(schemas)
    unserved = {name: api_version for name, api_version in UNSERVED_KINDS.items() if name in structs}
    for name in [*schemas, *unserved]:
        table.add(structs[name])
    for name, api_version in unserved.items():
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


def write_rows(base: Path, version: str, rows: dict[str, Any]) -> None:
    if version != DEFAULT_VERSION:
        near = read_rows(base, neighbour_of(version))
        changed = {name: row for name, row in rows.items() if compact(row) != compact(near.get(name))}
        rows = changed | dict.fromkeys(name for name in near if name not in rows)
    lines = ",\n".join(f"{compact(name)}:{compact(row)}" for name, row in rows.items())
    if base.stem == "resources":
        lines = lines.replace('{"name":', '\n  {"name":')
    file_of(base, version).write_text(f"{{\n{lines}\n}}\n")


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def record(version: str) -> None:
    server = control_plane(version) / "kube-apiserver"
    with real_documents(version=version, runtime_config=f"api/beta=true,{ALPHA_VERSION}=true") as get:
        roles = fork.upstream_roles(default_roles(get))
        schemas, resources, metrics = served_schemas(get), dict(served_resources(get)), get("/metrics")
    structs = {go_type.name: go_type for go_type in Program(server).named_structs()}
    rows = type_rows(schemas, structs)
    write_rows(REGISTRY / "schema" / "table.json", version, rows)
    write_rows(REGISTRY / "schema" / "unserved.json", version, other_kinds(rows, structs))
    write_rows(REGISTRY / "schema" / "resources.json", version, resources)
    write_rows(REGISTRY / "bootstrap" / "roles.json", version, roles)
    write_gates(version, fork.upstream_gates(feature_gates(metrics, server)))
    print(f"{version}: {len(rows)} types, {len(resources)} group versions, {len(roles)} roles and bindings")


def write_gates(version: str, gates: dict[str, str]) -> None:
    """One table for all versions: a row for each gate, with a column for each version."""
    base = REGISTRY / "versions" / "gates.json"
    table = json.loads(base.read_text())
    for name in {*table, *gates}:
        known = table.get(name, {}) | {version: gates.get(name)}
        table[name] = {each: known[each] for each in VERSIONS if known.get(each)}
    write_rows(base, DEFAULT_VERSION, {name: row for name, row in sorted(table.items()) if row})


def main() -> None:
    for version in sorted(sys.argv[1:] or VERSIONS, key=lambda each: abs(minor_of(each) - minor_of(DEFAULT_VERSION))):
        record(version)


if __name__ == "__main__":
    main()
