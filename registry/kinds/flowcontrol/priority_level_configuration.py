"""PriorityLevelConfiguration."""

import math
from typing import Any

from ...bootstrap.flow_control import FIXED_LEVELS
from ...meta.field import Errors, Path, forbidden, invalid, required
from ...meta.metadata import METADATA
from ...meta.objects import Object, annotations_of, dig
from ...meta.rules import in_range, one_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import set_defaults
from .base import (
    SPEC,
    FlowControlStatusStrategy,
    FlowControlStore,
    FlowControlStrategy,
    fixed_spec_error,
    validate_fixed_spec,
)

MAX_QUEUES = 10_000_000
MAX_HASH_BITS = 60  # of the hash from which a flow's hand of queues is dealt

_SHARES = "nominalConcurrencyShares"
_QUEUING_DEFAULTS = {"queues": 64, "handSize": 8, "queueLengthLimit": 50}
_RESERVED_ANNOTATION = "flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares"


class PriorityLevelStrategy(FlowControlStrategy):
    columns = (NAME, *map(Column, ("Type", "NominalConcurrencyShares", "Queues", "HandSize", "QueueLengthLimit")), AGE)

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        for side, shares in (("exempt", 0), ("limited", 30)):
            if side in spec:
                set_defaults(spec[side], nominalConcurrencyShares=shares, lendablePercent=0)
        if (queuing := _queuing(spec)) is not None:
            queuing |= {name: queuing.get(name) or value for name, value in _QUEUING_DEFAULTS.items()}

    def validate(self, obj: Object) -> Errors:
        spec, is_exempt = obj["spec"], obj["metadata"].get("name") == "exempt"
        if _RESERVED_ANNOTATION in annotations_of(obj):
            yield forbidden(METADATA / "annotations", f"annotation '{_RESERVED_ANNOTATION}' is forbidden")
        if is_exempt != (spec["type"] == "Exempt"):
            yield invalid(SPEC / "type", spec["type"], "must be 'Exempt' if and only if `name` is 'exempt'")
        yield from one_of(spec["type"], SPEC / "type", ("Exempt", "Limited"))
        if spec["type"] == "Exempt":
            yield from _validate_exempt(spec)
        elif spec["type"] == "Limited":
            yield from _validate_limited(spec)
        if not is_exempt:
            yield from validate_fixed_spec(obj, FIXED_LEVELS)
        elif spec["type"] != "Exempt" or "limited" in spec:
            yield fixed_spec_error(obj, "spec of 'exempt' except the 'spec.exempt' field")

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        shares = spec.get("limited", {}).get(_SHARES, "<none>")
        queuing = ((_queuing(spec) or {}).get(name, "<none>") for name in _QUEUING_DEFAULTS)
        return [obj["metadata"]["name"], spec["type"], shares, *queuing, age(obj, now)]


def _queuing(spec: Object) -> Object | None:
    queuing: Object | None = dig(spec, "limited", "limitResponse", "queuing")
    return queuing


def _validate_exempt(spec: Object) -> Errors:
    if "limited" in spec:
        yield forbidden(SPEC / "limited", "must be nil if the type is not Limited")
    if "exempt" in spec:
        yield from _validate_shares(spec["exempt"], SPEC / "exempt")


def _validate_limited(spec: Object) -> Errors:
    limited, path = spec.get("limited"), SPEC / "limited"
    if "exempt" in spec:
        yield forbidden(SPEC / "exempt", "must be nil if the type is Limited")
    if limited is None:
        yield required(path, "must not be empty when type is Limited")
        return
    yield from _validate_shares(limited, path)
    yield from _validate_response(limited["limitResponse"], path / "limitResponse")
    if (percent := limited.get("borrowingLimitPercent", 0)) < 0:
        yield invalid(path / "borrowingLimitPercent", percent, "if specified, must be a non-negative integer")


def _validate_shares(level: Object, path: Path) -> Errors:
    if level[_SHARES] < 0:
        yield invalid(path / _SHARES, level[_SHARES], "must be a non-negative integer")
    yield from in_range(level["lendablePercent"], path / "lendablePercent", 0, 100)


def _validate_response(response: Object, path: Path) -> Errors:
    yield from one_of(response["type"], path / "type", ("Queue", "Reject"))
    queuing, path = response.get("queuing"), path / "queuing"
    if response["type"] == "Reject" and queuing:
        yield forbidden(path, "must be nil if limited.limitResponse.type is not Limited")
    elif response["type"] == "Queue" and queuing:
        yield from _validate_queuing(queuing, path)
    elif response["type"] == "Queue":
        yield required(path, "must not be empty if limited.limitResponse.type is Limited")


def _validate_queuing(queuing: Object, path: Path) -> Errors:
    for name in _QUEUING_DEFAULTS:
        if queuing[name] <= 0:
            yield invalid(path / name, queuing[name], "must be positive")
    queues, hand = queuing["queues"], queuing["handSize"]
    if queues > MAX_QUEUES:
        yield invalid(path / "queues", queues, f"must not be greater than {MAX_QUEUES}")
    if hand > max(queues, 0):
        yield invalid(path / "handSize", hand, f"should not be greater than queues ({queues})")
    elif hand > 0 and math.log2(queues) * hand > MAX_HASH_BITS:
        bits = f"required entropy bits of deckSize {queues} and handSize {hand}"
        yield invalid(path / "handSize", hand, f"{bits} should not be greater than {MAX_HASH_BITS}")


ENDPOINTS = {"": PriorityLevelStrategy, "status": FlowControlStatusStrategy}
STORE = FlowControlStore
