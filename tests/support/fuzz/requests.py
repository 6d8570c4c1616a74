"""Random input for the readers of selectors and patches."""

import contextlib
import json
from copy import deepcopy

import orjson

from kubesim.registry.meta.errors import ApiError
from kubesim.registry.meta.selector_syntax import parse_field_selector, parse_label_selector
from kubesim.registry.meta.selectors import SelectorError
from kubesim.registry.patch.request import JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, patch_object

from .wire import JSON_PIECES, any_json, codec_of, damaged, samples

SELECTOR_PIECES = [*"ab1=!<>(),\\ /.-\x00\u00e9", "==", "!=", " in ", " notin ", "9" * 30, "a" * 64]
DIRECTIVES = ["$patch", "$retainKeys", "$setElementOrder/containers", "$deleteFromPrimitiveList/finalizers", "$x"]


def selector(rng):
    text = "".join(rng.choices(SELECTOR_PIECES, k=rng.randrange(10)))
    for parse in (parse_label_selector, parse_field_selector):
        with contextlib.suppress(SelectorError):
            assert parse(text).matches({"a": "1", "b": "x"}) in (True, False)


def pointer(rng, value):
    steps = []
    while value and isinstance(value, dict | list) and rng.random() < 0.85:
        steps.append(rng.choice(list(value) if isinstance(value, dict) else range(len(value))))
        value = value[steps[-1]]
    return "".join(f"/{step}" for step in steps) + rng.choice(["", "", "", "/-", "/-1", "/x", "/~", "/" + "9" * 30])


def fragment(rng, value):
    """Some branches of the value, with nulls, directives and other things put in."""
    if rng.random() < 0.08:
        return any_json(rng, 2)
    if isinstance(value, list):
        return [fragment(rng, item) for item in rng.choices(value or [None], k=rng.randrange(3))]
    if not isinstance(value, dict):
        return value
    kept = {key: fragment(rng, item) for key, item in value.items() if key == "name" or rng.random() < 0.4}
    if rng.random() < 0.2:
        kept[rng.choice(DIRECTIVES)] = rng.choice(["delete", "replace", "merge", list(kept), any_json(rng, 2)])
    return kept


def try_patch(rng, style, make):
    obj = json.loads(rng.choice(samples())[1])
    before, codec, body = deepcopy(obj), codec_of(obj["apiVersion"], obj["kind"]), json.dumps(make(obj)).encode()
    try:
        body = damaged(rng, body, JSON_PIECES) if rng.random() < 0.1 else body
        orjson.dumps(codec.shape(patch_object(style, body, obj, codec, rng.choice(["Strict", "Warn"]), [])))
    except ApiError as error:
        orjson.dumps(error.status)
    assert obj == before


def json_patch(rng):
    def operation(obj):
        name = rng.choice(["add", "remove", "replace", "move", "copy", "test", "x"])
        whole = {"op": name, "path": pointer(rng, obj), "from": pointer(rng, obj), "value": any_json(rng, 2)}
        return whole if rng.random() < 0.9 else fragment(rng, whole)

    try_patch(rng, JSON_PATCH, lambda obj: [operation(obj) for _ in range(rng.randrange(4))])


def merge_patch(rng):
    try_patch(rng, MERGE_PATCH, lambda obj: fragment(rng, obj))


def strategic_patch(rng):
    try_patch(rng, STRATEGIC_PATCH, lambda obj: fragment(rng, obj))


TARGETS = {target.__name__: target for target in (selector, json_patch, merge_patch, strategic_patch)}
