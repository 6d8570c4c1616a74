"""ServiceCIDR. Unlike other kinds, it takes a status on any write, and no field is kept from its managers."""

from typing import Any

from ...catalog.resource import Resource
from ...fieldmanager.fieldset import FieldSet
from ...meta.addresses import parse_cidr, strict_cidr
from ...meta.clock import Clock
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import IMMUTABLE, each, immutable
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import StatusStrategy, Strategy, keep_metadata

_CIDRS = Path("spec", "cidrs")


class ServiceCIDRStrategy(Strategy):
    stored_version = "networking.k8s.io/v1"
    alike_versions = ("networking.k8s.io/v1beta1",)
    columns = (NAME, Column("CIDRs"), AGE)

    def __init__(self, resource: Resource, clock: Clock) -> None:
        super().__init__(resource, clock)
        if self.features.on("ServiceCIDRStatusFieldWiping"):
            self.reset_fields = FieldSet.of("status")

    def validate(self, obj: Object) -> Errors:
        listed = obj["spec"].get("cidrs")
        if not listed:
            yield required(_CIDRS, "at least one CIDR required")
        elif len(listed) > 2:
            yield invalid(_CIDRS, {"CIDRs": listed}, "may only hold up to 2 values")
        else:
            yield from each(listed, _CIDRS, strict_cidr)
            if [parsed[1].version for parsed in map(parse_cidr, listed) if parsed] in ([4, 4], [6, 6]):
                why = "may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64"
                yield invalid(_CIDRS, listed, why)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        """A range of the other family may be added."""
        yield from self.validate_metadata_update(obj, old)
        listed, before = obj["spec"].get("cidrs"), old["spec"]["cidrs"]
        if not listed or len(listed) not in (len(before), 2):
            yield invalid(_CIDRS, listed, IMMUTABLE)
            return
        for index, earlier in enumerate(before):
            yield from immutable(listed[index], earlier, _CIDRS[index])
        if len(listed) > len(before):
            yield from self.validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], ",".join(obj["spec"]["cidrs"]), age(obj, now)]


class ServiceCIDRStatusStrategy(StatusStrategy):
    def __init__(self, resource: Resource, clock: Clock) -> None:
        super().__init__(resource, clock)
        self.reset_fields = FieldSet.of("metadata", "spec") if self.features.since("1.36") else FieldSet.of()

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        assert old is not None
        obj["spec"] = old["spec"]
        keep_metadata(obj, old)


ENDPOINTS = {"": ServiceCIDRStrategy, "status": ServiceCIDRStatusStrategy}
