"""Random input for the readers of quantities, times, JSONPath, JSON, YAML and protobuf. One call tries one input."""

import base64
import contextlib
import json
import random
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import orjson

from kubesim.registry.gocompat import times
from kubesim.registry.meta.errors import ApiError
from kubesim.registry.meta.jsonpath import JsonPath
from kubesim.registry.meta.quantity import Quantity
from kubesim.registry.schema import body, table
from kubesim.registry.schema.decode import decode, shape
from kubesim.registry.schema.errors import DecodeError
from kubesim.registry.schema.json_text import parse_json
from kubesim.registry.schema.scheme import Codec
from kubesim.registry.schema.yaml_text import dump_yaml, parse_yaml

SCALARS = [None, True, False, 0, 1, -1, 2**31, 2**63 - 1, 1.5, 1e300, "", "a", "yes", "1e3", "0644", "100m", "aGk="]
SCALARS += ["2001-02-03T04:05:06Z", "a: b", "\n", " a\nb ", "caf\u00e9 \U0001f600", "\x00", "<<", "- a", '"\\', "..."]
JSON_PIECES = [*'{}[]":,\\ \n-.e0', "null", "tru", "\\u", "\\ud800", "\\u003a", "1e999", "9" * 30, '"a":1,', "[" * 300]
YAML_PIECES = [*"{}[]:,-?#|>'\"%@!\t\n", ": ", "- ", "\n  ", "&a ", "*a", "<<: ", "---\n", "!!int ", "!!binary ", "~"]
YAML_PIECES += [".inf", "0x", "\\", "\\/", "\ufeff", "!%ff ", "[" * 300]
PATH_PIECES = [
    *".[]()'\"@$*:,\\-{} ",
    "..",
    ".a",
    ".b",
    "[0]",
    "[*]",
    "[?(@.a",
    ")]",
    "==",
    "<",
    "!=",
    "1",
    "true",
    "\\x",
]


@cache
def samples():
    """Objects as a real server sent them: its protobuf, and its JSON."""
    recorded = json.loads((Path(__file__).parents[2] / "schema" / "protobuf_samples.json").read_text())
    return [(base64.b64decode(sample["protobuf"]), sample["json"].encode()) for sample in recorded]


def codec_of(api_version, kind):
    return Codec(api_version, kind, table.kind_node(api_version, kind))


def any_json(rng, depth=3):
    roll = rng.random()
    if not depth or roll < 0.4:
        return rng.choice(SCALARS)
    if roll < 0.65:
        return [any_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    keys = rng.choices(["a", "b", "c", *(text for text in SCALARS if isinstance(text, str))], k=rng.randrange(4))
    return {key: any_json(rng, depth - 1) for key in keys}


def nearly(rng, node, depth=5):
    """A value of this type, but for a rare part that is anything at all."""
    if not depth or rng.random() < 0.02:
        return any_json(rng, 2) if depth else None
    if node.kind == "struct":
        names = rng.sample(list(node.fields), min(len(node.fields), rng.randrange(5)))
        return {name: nearly(rng, node.fields[name].node, depth - 1) for name in names}
    if node.item:
        items = [nearly(rng, node.item, depth - 1) for _ in range(rng.randrange(3))]
        return items if node.kind == "list" else dict(zip("ba", items, strict=False))
    fitting = {"bool": [True, False], "string": ["", "a"], "bytes": ["", "aGk="], "quantity": ["0.5", 2, "1024Mi"]}
    fitting |= {
        "time": ["2001-02-03T04:05:06.5+02:00"],
        "microtime": ["2001-02-03T04:05:06.000007Z"],
        "any": [{}, True],
    }
    return rng.choice(fitting.get(node.kind, [0, 7]))


def damaged(rng, data, pieces):
    for _ in range(rng.randrange(4)):
        start = rng.randrange(len(data) + 1)
        patch = rng.choice(pieces).encode() if pieces and rng.random() < 0.8 else rng.randbytes(rng.randrange(2))
        data = data[:start] + patch + data[start + rng.choice([0, len(patch), 1, 9]) :]
    return data


def read_or_refuse(rng, data, media_type, codec):
    try:
        obj = body.read_object(data, media_type, codec, rng.choice(["Strict", "Warn", "Ignore"]), [])
    except ApiError as error:
        assert error.code == 400
        orjson.dumps(error.status)
    else:
        orjson.dumps(codec.shape(obj))


def quantity(rng):
    digits = "".join(rng.choices("00123456789", k=rng.choice([0, 1, 3, 12, 25])))
    fraction = rng.choice(["", "", ".", ".5", ".0000000001"])
    suffix = rng.choice(["", "n", "m", "k", "G", "Ki", "Gi", "Ei", "e3", "E-4", "e999999999", "e-999999999"])
    text = damaged(rng, f"{digits}{fraction}{suffix}".encode(), [*"+-.eEi0"]).decode(errors="replace")
    try:
        parsed = Quantity.parse(text)
    except ValueError as error:
        assert str(error).startswith(("quantities must match", "unable to parse"))
        return
    if abs(parsed.value) < 10**21:  # Go has no suffix for more, and prints such amounts wrongly
        assert Quantity.parse(str(parsed)) == parsed == Quantity.parse(str(parsed * 1))


def time_and_duration(rng):
    with contextlib.suppress(ValueError):
        text = damaged(rng, b"2001-02-28T04:05:06.5+02:00", [*"0139:-Z."]).decode(errors="replace")
        times.format_time(times.parse_time(text))
    with contextlib.suppress(ValueError):
        text = damaged(rng, b"-1h2.5m3ms", [*"09.hmsu-", "9" * 30]).decode(errors="replace")
        times.format_duration(times.parse_duration(text))


def json_path(rng):
    try:
        path = JsonPath("".join(rng.choices(PATH_PIECES, k=rng.randrange(9))))
    except ValueError:
        return
    assert isinstance(path.find({"a": any_json(rng), "b": [any_json(rng), {"a": 1}]}), list)


def json_text(rng):
    """What Python's parser takes, ours takes with the same value, apart from what Go treats differently."""
    data = damaged(rng, json.dumps(any_json(rng)).encode(), JSON_PIECES)
    try:
        value = parse_json(data, [])
    except DecodeError as error:
        if "invalid character" in str(error) and "max depth" not in str(error):
            with contextlib.suppress(ValueError):
                json.loads(data.decode())
                raise AssertionError(data) from error
        return
    if "\ufffd".encode() not in orjson.dumps(value) and not re.search(rb"\d{19}", data):
        assert value == json.loads(data)


def yaml_text(rng):
    value = any_json(rng)
    text = dump_yaml(value)
    assert parse_yaml(text) == value
    with contextlib.suppress(DecodeError):
        orjson.dumps(parse_yaml(damaged(rng, text.encode(), YAML_PIECES), []))


def typed_decoding(rng):
    api_version, resources = rng.choice(list(table.DEFAULT_TABLE.resources.items()))
    kind = rng.choice([resource["kind"] for resource in resources if "/" not in resource["name"]])
    node = table.kind_node(api_version, kind)
    try:
        decoded = decode(node, nearly(rng, node), [], unstructured=rng.random() < 0.3)
    except DecodeError:
        return
    stored, unknown = shape(node, decoded), []
    assert orjson.dumps(shape(node, decode(node, stored, unknown))) == orjson.dumps(stored)
    assert not unknown


def request_body(rng):
    _, text = rng.choice(samples())
    obj = json.loads(text)
    media_type, pieces = rng.choice([(body.JSON, JSON_PIECES), (body.YAML, YAML_PIECES)])
    read_or_refuse(rng, damaged(rng, text, pieces), media_type, codec_of(obj["apiVersion"], obj["kind"]))


def protobuf(rng):
    data, text = rng.choice(samples())
    obj = json.loads(text)
    read_or_refuse(
        rng,
        damaged(rng, data, [chr(byte) for byte in range(40)]),
        body.PROTOBUF,
        codec_of(obj["apiVersion"], obj["kind"]),
    )


TARGETS: dict[str, Callable[[random.Random], None]] = {
    target.__name__: target
    for target in (quantity, time_and_duration, json_path, json_text, yaml_text, typed_decoding, request_body, protobuf)
}
