"""Since 1.36 a format must suit its type, and a number and its bounds must fit the format."""

from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...versions.features import Features
from .formats import format_check

_OF_NUMBERS = {"integer": ("int32", "int64"), "number": ("float", "double")}
_BOUNDS = {"multipleOf": "MultipleOf", "minimum": "Minimum boundary", "maximum": "Maximum boundary"}
_FLOAT32_OVERFLOW = 2**128 - 2**103


def known_format(keywords: Object, features: Features | None = None) -> str:
    """The node's format, or "" if its type has no such format."""
    form, kind = keywords.get("format", ""), keywords.get("type") or "string"
    return form if (format_check(form, features) if kind == "string" else form in _OF_NUMBERS.get(kind, ())) else ""


def fits(number: float, keywords: Object) -> bool:
    form = keywords.get("format")
    if keywords.get("type") == "integer":
        limit = 2**31 if form == "int32" else 2**63
        return -limit <= number < limit and number == int(number)
    return form != "float" or keywords.get("type") != "number" or abs(number) < _FLOAT32_OVERFLOW


def check_range(number: float, what: str, keywords: Object, root: Path, name: str) -> Errors:
    """`what` is the keyword of a bound, or "" for the value itself."""
    if not fits(number, keywords):
        form = f"with format {form}" if (form := known_format(keywords)) else "(default format)"
        subject = _BOUNDS.get(what, "Checked")
        yield invalid(root, "", f"{subject} value must be of type {keywords['type']} {form} in {name}")
