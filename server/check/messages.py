"""Takes the server's refusals and warnings apart, into single faults with the path of each."""

import re
from collections.abc import Iterator

from ...registry.meta.errors import ApiError

Fault = tuple[str, str]  # a message, and the path of a field or nothing

UNMERGEABLE = "failed to create typed patch object"
_MERGE_FAULT = re.compile(r"^ *((\.\S.*?): (?:duplicate entries for key (\[.*\])|.*))$", re.MULTILINE)
_GO_VALUE = re.compile(r"&(?:value\.valueUnstructured\{Value:|\{)(.*)\}$", re.MULTILINE)
_DENIAL = re.compile(r'(admission webhook "[^"]*" denied the request: )(\[.*)', re.DOTALL)
_LEADING_PATH = re.compile(r"((?:spec|metadata|data|rules|webhooks|subsets|endpoints)[.\[]\S*): ")
_UNKNOWN_FIELD = re.compile(r'unknown field "(.*)"')


def faults_of(error: ApiError) -> list[Fault]:
    if error.message.startswith(UNMERGEABLE):
        text = _GO_VALUE.sub(r"\1", error.message.partition("): ")[2])
        faults = [(line.removeprefix("."), path + key) for line, path, key in _MERGE_FAULT.findall(text)]
    elif denial := _DENIAL.fullmatch(error.message):  # Gatekeeper has a line for each violation
        faults = [(denial[1] + line, "") for line in re.split(r"\n(?=\[)", denial[2])]
    else:
        faults = list(_causes(error))
    return faults or [(error.message, field_in(error.message))]


def _causes(error: ApiError) -> Iterator[Fault]:
    causes = (error.details or {}).get("causes") or ()
    if all(cause.get("field") for cause in causes) and error.reason in ("Invalid", "Conflict"):
        for cause in causes:
            path = cause["field"].removeprefix(".").removeprefix("<nil>")
            yield f"{path}: {cause['message']}" if path else cause["message"], path


def field_in(message: str) -> str:
    found = _LEADING_PATH.match(message) or _UNKNOWN_FIELD.search(message)
    return found[1] if found else ""
