"""How 1.33 words a fault. It prints values in Go's syntax, and 1.34 has trimmed some of its phrases."""

import re
from dataclasses import replace
from typing import Any

from ..gocompat.text import quote
from ..meta.field import OMITTED, FieldError

# By today's phrase: the pattern of the paths, and the older phrase.
_PHRASES = {
    "": (
        (r"spec\.os\.name", "cannot be empty"),
        (r"\.(resource|parameters)\.kind", "kind is required"),
        (r"\.(resource|parameters)\.name", "name is required"),
        (r"\]\.schema\.openAPIV3Schema", "schemas are required"),
    ),
    "must be non-empty if specified": (
        (r"x-kubernetes-validations\[\d+\]\.message", "message must be non-empty if specified"),
        (r"\.fieldPath", "fieldPath must be non-empty if specified"),
    ),
    "must not contain line breaks": (
        (r"x-kubernetes-validations\[\d+\]\.message", "message must not contain line breaks"),
        (r"\.fieldPath", "fieldPath must not contain line breaks"),
    ),
    "must be a valid path": ((r"\.fieldPath", "fieldPath must be a valid path"),),
    "must be a valid JSON object": ((r"\.parameters", "parameters must be a valid JSON object"),),
    "when `hostUsers` is false": (("", "when `pod.Spec.HostUsers` is false"),),
    "claims may not be set for Resources at pod-level": (("", "claims cannot be set for Resources at pod-level"),),
    "may not be more than 1 byte": (("", "may not be more than 1 bytes"),),
    "must have at most 1 item": (("", "must have at most 1 items"),),
}


def as_before_1_34(error: FieldError) -> FieldError:
    phrases = (older for path, older in _PHRASES.get(error.detail, ()) if re.search(f"{path}$", str(error.path)))
    if error.detail or error.reason == "FieldValueRequired":
        error = replace(error, detail=next(phrases, error.detail))
    is_nil_map = error.value is None and str(error.path).endswith(".labels")
    shown = "map[string]string(nil)" if is_nil_map else _in_go_syntax(error.value)
    return replace(error, summary=f"{error.summary}: {shown}", value=OMITTED) if shown else error


def _in_go_syntax(value: Any) -> str:
    """Empty for a value that prints as it does today, and for a struct."""
    if value is None:
        return '"null"'
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return f"[]string{{{', '.join(map(quote, value))}}}"
    if isinstance(value, dict) and value and all(isinstance(item, str) for item in value.values()):
        pairs = ", ".join(f"{quote(key)}:{quote(value[key])}" for key in sorted(value))
        return "" if any(key[:1].isupper() for key in value) else f"map[string]string{{{pairs}}}"
    return ""
