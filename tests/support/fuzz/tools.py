"""Random input for locations, mutators, field specs, kustomize, the merge and the loader. One call tries one input."""

import asyncio
import contextlib
import json
import random
import tempfile
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from pathlib import Path

import orjson
import yaml

from kubesim.manifests.documents import as_text
from kubesim.manifests.kustomize.build import build
from kubesim.manifests.kustomize.fieldspec import FieldSpec
from kubesim.manifests.kustomize.resources import Resource
from kubesim.manifests.loader import ManifestError, load_text
from kubesim.manifests.merge.apply import client_side_apply, find_conflicts, merge_objects
from kubesim.manifests.mutation import Mutation
from kubesim.registry.gatekeeper.errors import MutationError
from kubesim.registry.gatekeeper.location import Location
from kubesim.registry.schema.yaml_text import dump_yaml

from ..files import write_files
from ..mutators import assign, assign_image, assign_metadata, expansion_template, modify_set
from .wire import JSON_PIECES, YAML_PIECES, any_json, damaged, samples

LOCATION_PIECES = [*".[]:*\"'\\ \n-_0", "a", "b", ".a", "[a: *]", "[b: 1]", '"x.y"', "9" * 30, "é"]
SPEC_PIECES = ["a", "b", "c", "/", "/", "/", "\\/", "[]", "\\", " "]


@cache
def kustomize_cases():
    return yaml.load((Path(__file__).parents[2] / "kustomize" / "cases.yaml").read_text(), yaml.CSafeLoader)


def altered(rng, value):
    """A copy with one part, at any depth, dropped or replaced by anything at all."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return any_json(rng, 2)
    value = deepcopy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = altered(rng, value[key])
    return value


def altered_object(rng, obj):
    """As the loader would pass it on."""
    with contextlib.suppress(ManifestError, ValueError):
        (obj,) = load_text(json.dumps(altered(rng, obj)))
    return obj


def location(rng):
    try:
        parsed = Location.parse("".join(rng.choices(LOCATION_PIECES, k=rng.randrange(7))))
    except MutationError:
        return
    assert Location.parse(str(parsed)) == parsed


def mutators(rng):
    """What has converged stays as it is when it is mutated again."""

    def where():
        steps = (rng.choice("abc") + rng.choice(["", "", "[a: *]", "[b: 1]"]) for _ in range(rng.randint(1, 3)))
        return ".".join(["spec", *steps])

    rules = [
        assign("a", where(), any_json(rng, 2), pathTests=[{"subPath": "spec", "condition": "MustExist"}]),
        assign("b", where(), {"b": 1}, match={"labelSelector": {"matchLabels": {"a": "b"}}, "namespaces": ["d*"]}),
        assign_image("c", where(), assignTag=":1"),
        assign_metadata("d", "metadata.labels.a", "b"),
        modify_set("e", where(), [any_json(rng, 1)], operation=rng.choice(["merge", "prune"])),
        expansion_template("f", "spec.a", kinds=("", "Pod"), generated="Job"),
    ]
    rules = [altered_object(rng, rule) if rng.random() < 0.2 else rule for rule in rng.sample(rules, 3)]
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"a": any_json(rng), "b": [{}]}}

    async def twice(obj):
        async with Mutation(rules, namespace="default", username="admin", operation="CREATE") as mutation:
            once = [dump_yaml(result.obj) for result in await mutation.run(obj)]
            assert [dump_yaml(result.obj) for result in await mutation.run(obj)] == once

    with contextlib.suppress(ManifestError):
        asyncio.run(twice(altered_object(rng, pod)))


def field_spec(rng):
    """Without `create` nothing is added, and whatever is written is found again."""
    spec = FieldSpec(path="".join(rng.choices(SPEC_PIECES, k=rng.randrange(7))), create=rng.random() < 0.5)
    resource = Resource({"kind": "Pod", "metadata": {"name": "p"}, "a": any_json(rng), "b": [any_json(rng)]})
    before = deepcopy(resource.obj)
    try:
        slots = spec.slots(resource)
    except ManifestError:
        return
    assert spec.create or "[]" in spec.path or resource.obj == before
    for slot in slots:
        slot.set("written")
    assert [slot.get() for slot in spec.slots(resource)] == ["written"] * len(slots)


def kustomization(rng):
    table = kustomize_cases()
    case = rng.choice(list(table["cases"].values()))
    files = table["common"] | case.get("files", {}) | {"kustomization.yaml": case["kustomization"]}
    name = rng.choice(["kustomization.yaml", "web.yaml", "base/web.yaml", *case.get("files", ())])
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(ManifestError):
        dump_yaml(build(write_files(Path(folder), files | {name: altered(rng, files[name])})))


def three_way_merge(rng):
    sample = json.loads(rng.choice(samples())[1])
    inputs = [altered_object(rng, sample) for _ in range(3)]
    before = deepcopy(inputs)
    for step in (find_conflicts, merge_objects, lambda _, *rest: client_side_apply(*rest)):
        with contextlib.suppress(ManifestError):
            orjson.dumps(step(*inputs))
    assert inputs == before


def loader(rng):
    sample = json.loads(rng.choice(samples())[1])
    documents = [altered(rng, rng.choice([sample, {"kind": "PodList", "items": [sample]}])), sample]
    write, between, pieces = rng.choice([(dump_yaml, "---\n", YAML_PIECES), (json.dumps, "\n", JSON_PIECES)])
    try:
        objects = load_text(as_text(damaged(rng, between.join(map(write, documents)).encode(), pieces)))
    except ManifestError as error:
        assert str(error).startswith(("text: document ", "line "))
        return
    assert all(isinstance(obj["apiVersion"], str) and isinstance(obj["kind"], str) for obj in objects)
    orjson.dumps(objects)


TARGETS: dict[str, Callable[[random.Random], None]] = {
    target.__name__: target for target in (location, mutators, field_spec, kustomization, three_way_merge, loader)
}
