"""Image references, as far as the default pull policy depends on them."""

import re
from functools import lru_cache

_HOST_PART = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_HOST = rf"(?:{_HOST_PART}(?:\.{_HOST_PART})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?"
_SEGMENT = "[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+"
_NAME = re.compile(rf"(?:{_HOST}/)?({_SEGMENT}(?:/{_SEGMENT})*+)")
_LATEST = re.compile(r"([^@]*):latest(?:@sha(?:256:[a-f0-9]{64}|384:[a-f0-9]{96}|512:[a-f0-9]{128}))?")
_IMAGE_ID = re.compile("[a-f0-9]{64}")
_MAX_PATH = 255
_MAX_REFERENCE = 1024


def default_pull_policy(image: str) -> str:
    return "Always" if len(image) <= _MAX_REFERENCE and _means_latest(image) else "IfNotPresent"


@lru_cache(1024)
def _means_latest(image: str) -> bool:
    """Whether it is a well-formed reference with the tag `latest`, or with neither tag nor digest."""
    tagged = _LATEST.fullmatch(image)
    parts = _NAME.fullmatch(_with_registry(tagged[1] if tagged else image))
    return parts is not None and len(parts[1]) <= _MAX_PATH and not _IMAGE_ID.fullmatch(image)


def _with_registry(name: str) -> str:
    first, slash, _ = name.partition("/")
    if not slash:
        return f"registry/library/{name}"
    is_host = first == "localhost" or "." in first or ":" in first or first != first.lower()
    return name if is_host else f"registry/{name}"
