"""ResourceClaimTemplate."""

from typing import Any

from ...meta.field import Errors
from ...meta.objects import Object
from ...rest.printers import AGE, NAME, age
from ..podspec.claim_template import validate_template_metadata
from .beta import V1BETA1, FlatRequests
from .resource_claim import SPEC, ClaimSpecStrategy


class ClaimTemplateStrategy(ClaimSpecStrategy):
    devices_at = ("spec", "spec", "devices")
    conversions = {V1BETA1: FlatRequests(*devices_at)}
    columns = (NAME, AGE)

    def validate(self, obj: Object) -> Errors:
        yield from validate_template_metadata(obj["spec"]["metadata"], SPEC / "metadata")
        yield from super().validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], age(obj, now)]


ENDPOINTS = {"": ClaimTemplateStrategy}
