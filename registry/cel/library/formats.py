"""`format.dns1123Label().validate(text)`."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from ...gocompat.urls import parse_url
from ...meta import names
from ...schema.structural.formats import format_check
from ..functions import declare
from ..meter import tenth
from ..values import NOTHING, Maybe


@dataclass(frozen=True, slots=True)
class _Format:
    kind: ClassVar = "kubernetes.NamedFormat"
    name: str


def _of_schemas(name: str, complaint: str) -> names.Format:
    holds = format_check(name)
    assert holds
    return lambda text: [] if holds(text) else [complaint]


def _prefix_of(form: names.Format) -> names.Format:
    return lambda text: form(names.as_prefix(text))


def _uri(text: str) -> list[str]:
    try:
        parse_url(text, for_request=True)
    except ValueError as error:
        return [str(error)]
    return []


_NAMES = {
    "dns1123Label": names.dns_label,
    "dns1123Subdomain": names.dns_subdomain,
    "dns1035Label": names.dns_1035_label,
}
_FORMATS = {
    **_NAMES,
    **{f"{name}Prefix": _prefix_of(form) for name, form in _NAMES.items()},
    "qualifiedName": names.qualified_name,
    "labelValue": names.label_value,
    "uri": _uri,
    "uuid": _of_schemas("uuid", "does not match the UUID format"),
    "byte": _of_schemas("byte", "invalid base64"),
    "date": _of_schemas("date", "invalid date"),
    "datetime": _of_schemas("datetime", "invalid datetime"),
}


def _named(name: str) -> Maybe:
    return Maybe(_Format(name)) if name in _FORMATS else NOTHING


def _validate(form: _Format, text: str) -> Maybe:
    return Maybe(faults) if (faults := _FORMATS[form.name](text)) else NOTHING


OVERLOADS = [
    *(declare(f"format.{name}() -> {_Format.kind}", partial(_Format, name)) for name in _FORMATS),
    declare(f"format.named(string) -> optional({_Format.kind})", _named),
    declare(
        f"{_Format.kind} .validate(string) -> optional(list(string))", _validate, cost=lambda _, text: 32 * tenth(text)
    ),
]
