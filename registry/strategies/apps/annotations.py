"""Numbers that were fields in older API versions, and live on as annotations."""

import re

from ...meta.errors import bad_request
from ...meta.gotext import quote
from ...meta.objects import Object, annotations_of

_INTEGER = re.compile(r"[+-]?[0-9]+").fullmatch


def number_in_annotation(obj: Object, key: str) -> int | None:
    """Raises BadRequest for text that is no int64, since the real server cannot decode such an object."""
    text = annotations_of(obj).get(key)
    if not text:
        return None
    if _INTEGER(text) and len(text) <= 20 and -(2**63) <= int(text) < 2**63:
        return int(text)
    kind, fault = obj["kind"], "value out of range" if _INTEGER(text) else "invalid syntax"
    context = f"failed to parse annotation[{key}]={text} as int64: " if kind == "Deployment" else ""
    raise bad_request(
        f'{kind} in version "v1" cannot be handled as a {kind}: '
        f"{context}strconv.ParseInt: parsing {quote(text)}: {fault}"
    )
