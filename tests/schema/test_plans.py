"""A plan that has been compiled converts as it did when it was followed step by step."""

import json
import random

import pytest

from kubesim.registry.schema import plans
from kubesim.registry.schema.decode import decode, shape
from kubesim.registry.schema.errors import DecodeError
from kubesim.registry.schema.table import Table

from parity.suites._samples import SAMPLES

ODD_VALUES = (None, "", 0, False, [], {}, [None], [{}], "x", 1, True, {"odd": 1})
FOLLOWED, COMPILED = Table("1.34"), Table("1.34")  # each has plans of its own


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def variants(sample):
    chance = random.Random(sample.manifest["kind"])
    text = json.dumps(sample.manifest | ({"status": sample.status} if sample.status else {}))
    yield json.loads(text)
    for _ in range(12):
        obj = json.loads(text)
        holder, key = chance.choice(list(places(obj)))
        holder[key] = chance.choice(ODD_VALUES)
        yield obj


def outcome(node, obj):
    unknown = []
    try:
        decoded = decode(node, obj, unknown)
    except DecodeError as error:
        return str(error)
    return json.dumps([decoded, shape(node, decoded), unknown])


@pytest.mark.parametrize("name", SAMPLES)
def test_compiling_changes_no_value_order_or_error(name, monkeypatch):
    kind = SAMPLES[name].manifest["apiVersion"], SAMPLES[name].manifest["kind"]
    for obj in variants(SAMPLES[name]):
        monkeypatch.setattr(plans, "_RUNS_BEFORE_COMPILING", 0)
        expected = outcome(FOLLOWED.kind_node(*kind), obj)
        monkeypatch.setattr(plans, "_RUNS_BEFORE_COMPILING", 1)
        assert [outcome(COMPILED.kind_node(*kind), obj) for _ in range(2)] == [expected] * 2
