"""The hashes in the names of ReplicaSets and revisions. A manifest gets the names that a real cluster gives it."""

import re
from itertools import groupby
from typing import Any

from ...registry.meta.names import SUFFIX_LETTERS
from ...registry.meta.objects import Object
from ...registry.meta.quantity import Quantity
from ...registry.schema.node import Field, Node
from ...registry.schema.table import Table

_BASIS, _PRIME, _MASK = 0x811C9DC5, 0x01000193, 2**32 - 1

_INITIALISM = re.compile(
    r"(api|aws|csi|dns|fc|fs|gce|gmsa|grpc|http|ip|iqn|iscsi|nfs|os|pd|rbd|se|ssl|tcp|tty|uid)(?![a-z])|."
)
_IRREGULAR = {
    "cephfs": "CephFS",
    "chapAuthDiscovery": "DiscoveryCHAPAuth",
    "chapAuthSession": "SessionCHAPAuth",
    "diskURI": "DataDiskURI",
    "endpoints": "EndpointsName",
    "metadata": "ObjectMeta",
    "serviceAccount": "DeprecatedServiceAccount",
    "storageos": "StorageOS",
    "wwids": "WWIDs",
}
_IRREGULAR_IN = {
    "v1.RBDVolumeSource": {"image": "RBDImage", "monitors": "CephMonitors", "pool": "RBDPool", "user": "RadosUser"},
}
_EMBEDDED = {
    "v1.Volume": "VolumeSource",
    "v1.Probe": "ProbeHandler",
    "v1.EphemeralContainer": "EphemeralContainerCommon",
}
_ZEROS = {
    "string": "",
    "bool": False,
    "int32": 0,
    "int64": 0,
    "intorstring": 0,
    "quantity": "0",
    "time": "",
    "struct": {},
}
_FAST_DIGITS = {"Ki": 11, "Mi": 8, "Gi": 5, "Ti": 2, "Pi": 0, "Ei": 0}  # with more, Go does not trust an int64
_NO_TIME = "{Time:(time.Time){wall:(uint64)0 ext:(int64)0 loc:(*time.Location)<nil>}}"


def template_hash(template: Object, collisions: int | None, table: Table) -> str:
    """FNV-1a of the template, as Go prints its struct for debugging."""
    node = table.named("io.k8s.api.core.v1.PodTemplateSpec")
    data = f"({node.go_type}){_printed(node, template)}".encode()
    total = _BASIS
    for byte in data if collisions is None else data + collisions.to_bytes(8, "little"):
        total = (total ^ byte) * _PRIME & _MASK
    return _spelled(total)


def revision_hash(data: bytes, collisions: int) -> str:
    """FNV-1 of a revision's JSON."""
    total = _BASIS
    for byte in data + b"%d" % collisions:
        total = total * _PRIME & _MASK ^ byte
    return _spelled(total)


def _spelled(number: int) -> str:
    return "".join(SUFFIX_LETTERS[digit % len(SUFFIX_LETTERS)] for digit in b"%d" % number)


def _printed(node: Node, value: Any) -> str:
    if value is None:
        return "<nil>"
    match node.kind:
        case "struct":
            return _struct(node, value)
        case "list" if node.item:
            return f"[{' '.join(_printed(node.item, item) for item in value)}]"
        case "map" if node.item:
            return f"map[{' '.join(f'{key}:{_printed(node.item, value[key])}' for key in sorted(value))}]"
        case "bool":
            return str(value).lower()
        case "intorstring":
            is_text, number, text = (1, 0, value) if isinstance(value, str) else (0, value, "")
            return f"{{Type:(intstr.Type){is_text} IntVal:(int32){number} StrVal:(string){text}}}"
        case "quantity":
            return _quantity(value)
        case "time":
            return value or _NO_TIME
    return str(value)


def _struct(node: Node, value: Object) -> str:
    parts = []
    for embedded, fields in groupby(node.fields.items(), key=lambda entry: len(entry[1].numbers) > 1):
        text = " ".join(_field(_go_name(node, name), field, value.get(name)) for name, field in fields)
        holder = _EMBEDDED.get(node.go_type, "LocalObjectReference")
        parts.append(f"{holder}:(v1.{holder}){{{text}}}" if embedded else text)
    return f"{{{' '.join(parts)}}}"


def _go_name(struct: Node, name: str) -> str:
    irregular = _IRREGULAR_IN.get(struct.go_type, _IRREGULAR)
    return irregular.get(name) or _INITIALISM.sub(lambda start: start[0].upper(), name, count=1)


def _field(go_name: str, field: Field, value: Any) -> str:
    if value is None and not field.pointer:
        value = _ZEROS.get(field.node.kind)
    return f"{go_name}:({'*' * field.pointer}{field.node.go_type}){_printed(field.node, value)}"


def _quantity(text: str) -> str:
    """Go keeps the digits, a power of ten, and the text if it saw at a glance that this is canonical."""
    quantity, digits = Quantity.parse(text), int(re.split(r"(?<=\d)\D", text)[0])
    if len(str(digits)) > _FAST_DIGITS.get(text[-2:], 18):
        return _large_quantity(quantity)
    if quantity.format == "BinarySI":
        amount, scale, kept = quantity.value, 0, digits % 8 != 0
    else:
        amount, scale, kept = digits, len(str(quantity.nanos)) - len(str(digits)) - 9 if digits else 0, True
    return (
        f"{{i:(resource.int64Amount){{value:(int64){amount} scale:(resource.Scale){scale}}} "
        f"d:(resource.infDecAmount){{Dec:(*inf.Dec)<nil>}} "
        f"s:(string){text * kept} Format:(resource.Format){quantity.format}}}"
    )


def _large_quantity(quantity: Quantity) -> str:
    """Billionths, in words of 64 bits with the lowest first."""
    words = " ".join(str(quantity.nanos >> shift & 2**64 - 1) for shift in range(0, quantity.nanos.bit_length(), 64))
    decimal = f"{{unscaled:(big.Int){{neg:(bool)false abs:(big.nat)[{words}]}} scale:(inf.Scale)9}}"
    return (
        "{i:(resource.int64Amount){value:(int64)0 scale:(resource.Scale)0} "
        f"d:(resource.infDecAmount){{Dec:(*inf.Dec){decimal}}} s:(string) Format:(resource.Format){quantity.format}}}"
    )
