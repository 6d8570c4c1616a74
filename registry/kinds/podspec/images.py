"""Image references: which are well-formed, and the pull policy that each gets by default."""

import re
from functools import lru_cache

_HOST_PART = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_HOST = rf"(?:{_HOST_PART}(?:\.{_HOST_PART})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?"
_SEGMENT = "[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+"
_NAME = re.compile(rf"(?:{_HOST}/)?({_SEGMENT}(?:/{_SEGMENT})*+)")
_LATEST = re.compile(r"([^@]*):latest(?:@sha(?:256:[a-f0-9]{64}|384:[a-f0-9]{96}|512:[a-f0-9]{128}))?")
_REFERENCE = re.compile(
    r"(.*?)(?::\w[\w.-]{0,127})?(?:@([A-Za-z][-_+.A-Za-z0-9]*):([0-9a-fA-F]{32,}))?", re.ASCII | re.DOTALL
)
_DIGEST_LENGTHS = {"sha256": 64, "sha384": 96, "sha512": 128}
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


@lru_cache(1024)
def reference_fault(image: str) -> str:
    """Why a kubelet cannot parse it, or nothing."""
    if _IMAGE_ID.fullmatch(image):
        return f"invalid repository name ({image}), cannot specify 64-byte hexadecimal strings"
    repository = _with_registry(image).partition("/")[2].partition(":")[0]
    if repository != repository.lower():
        return f"invalid reference format: repository name ({repository}) must be lowercase"
    split = _REFERENCE.fullmatch(image) if len(image) <= _MAX_REFERENCE else None
    if not split or not (parts := _NAME.fullmatch(_with_registry(split[1]))):
        return "invalid reference format"
    if len(parts[1]) > _MAX_PATH:
        return f"repository name must not be more than {_MAX_PATH} characters"
    return _digest_fault(split[2], split[3]) if split[2] else ""


def _digest_fault(algorithm: str, digits: str) -> str:
    if algorithm not in _DIGEST_LENGTHS:
        return "unsupported digest algorithm"
    if len(digits) != _DIGEST_LENGTHS[algorithm]:
        return "invalid checksum digest length"
    return "" if digits == digits.lower() else "invalid checksum digest format"


def _with_registry(name: str) -> str:
    first, slash, _ = name.partition("/")
    if not slash:
        return f"registry/library/{name}"
    is_host = first == "localhost" or "." in first or ":" in first or first != first.lower()
    return name if is_host else f"registry/{name}"
