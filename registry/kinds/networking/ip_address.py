"""IPAddress."""

from typing import Any

from ...meta import names, rules
from ...meta.addresses import strict_ip
from ...meta.field import Errors, Path, required
from ...meta.objects import Object, Qualified
from ...rest.printers import NAME, Column, age
from ...rest.strategy import Strategy
from ...schema.go_structs import immutable_struct

_PARENT = Path("spec", "parentRef")


def _canonical_ip(text: str) -> list[str]:
    return [error.detail for error in strict_ip(text, Path())]


class IPAddressStrategy(Strategy):
    stored_version = "networking.k8s.io/v1"
    alike_versions = ("networking.k8s.io/v1beta1",)
    name_format = staticmethod(_canonical_ip)
    columns = (NAME, Column("ParentRef"))

    def validate(self, obj: Object) -> Errors:
        parent = obj["spec"].get("parentRef")
        if parent is None:
            yield required(_PARENT)
            return
        yield from rules.formatted_if_set(parent.get("group"), _PARENT / "group", names.dns_subdomain)
        for name in ("resource", "name"):
            yield from rules.present_and_formatted(parent.get(name), _PARENT / name, names.path_segment)
        yield from rules.formatted_if_set(parent.get("namespace"), _PARENT / "namespace", names.path_segment)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from self.validate_metadata_update(obj, old)
        yield from immutable_struct(
            "networking.v1.ParentReference", obj["spec"].get("parentRef"), old["spec"]["parentRef"], _PARENT
        )

    def cells(self, obj: Object, now: float) -> list[Any]:
        """The real server sends an age, for which it has no column."""
        parent = obj["spec"]["parentRef"]
        resource = str(Qualified(parent.get("group", ""), parent["resource"])).lower()
        shown = "/".join(filter(None, (resource, parent.get("namespace"), parent["name"])))
        return [obj["metadata"]["name"], shown, age(obj, now)]


ENDPOINTS = {"": IPAddressStrategy}
