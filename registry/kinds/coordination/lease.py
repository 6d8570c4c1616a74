"""Lease."""

from typing import Any

from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.rules import non_negative
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy


class LeaseStrategy(Strategy):
    gated_fields = {"CoordinatedLeaderElection": ("spec.strategy|preferredHolder",)}
    standard_finalizers_only = False
    allow_create_on_update = True
    allow_unconditional_update = False
    columns = (NAME, Column("Holder"), AGE)

    def validate(self, obj: Object) -> Errors:
        if (duration := obj["spec"].get("leaseDurationSeconds", 1)) <= 0:
            yield invalid(Path("spec", "leaseDurationSeconds"), duration, "must be greater than 0")
        yield from non_negative(obj["spec"].get("leaseTransitions"), Path("spec", "leaseTransitions"))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["spec"].get("holderIdentity", ""), age(obj, now)]


ENDPOINTS = {"": LeaseStrategy}
