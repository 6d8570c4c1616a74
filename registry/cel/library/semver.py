"""`semver('1.2.3')`."""

import re
from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar

from ...gocompat.text import quote
from ..errors import EvalError
from ..functions import comparisons, declare, succeeds
from ..meter import tenth

_WORD = re.compile(r"[-0-9A-Za-z]+")
_DIGITS = re.compile(r"[0-9]*")


@dataclass(frozen=True, order=True, slots=True)
class _Version:
    """The fields are in the order that decides precedence. Build data plays no part in it."""

    kind: ClassVar = "kubernetes.Semver"
    major: int
    minor: int
    patch: int
    released: bool
    prerelease: tuple[tuple[bool, int | str], ...]  # numbers come before words


def parse_semver(text: str, normalize: bool = False) -> _Version:
    parts = _normalized(text) if normalize else text.split(".", 2)
    if len(parts) < 3:
        raise EvalError("No Major.Minor.Patch elements found" if text else "Version string empty")
    rest, has_build, build = parts[2].partition("+")
    patch, has_prerelease, prerelease = rest.partition("-")
    major, minor, number = map(_number, (*parts[:2], patch), ("Major", "Minor", "Patch"))
    identifiers = tuple(map(_identifier, prerelease.split("."))) if has_prerelease else ()
    for word in build.split(".") if has_build else ():
        if not _WORD.fullmatch(word):
            fault = f"Invalid character(s) found in build meta data {quote(word)}"
            raise EvalError(fault if word else "Build meta data is empty")
    return _Version(major, minor, number, not identifiers, identifiers)


def _normalized(text: str) -> list[str]:
    """Without a `v` or leading zeros, and with all three numbers."""
    stripped = [(part, part.lstrip("0")) for part in text.removeprefix("v").split(".", 2)]
    parts = [part if len(part) < 2 else rest if re.match("[0-9]", rest) else f"0{rest}" for part, rest in stripped]
    if len(parts) < 3 and re.search("[-+]", parts[-1]):
        raise EvalError("short version cannot contain PreRelease/Build meta data")
    return [*parts, "0", "0"][:3]


def _number(text: str, name: str) -> int:
    if not _DIGITS.fullmatch(text):
        raise EvalError(f"Invalid character(s) found in {name.lower()} number {quote(text)}")
    if len(text) > 1 and text[0] == "0":
        subject = "Numeric PreRelease version" if name == "Prerelease" else f"{name} number"
        raise EvalError(f"{subject} must not contain leading zeroes {quote(text)}")
    if not text or int(text[:21]) >= 2**64:
        raise EvalError(
            f"strconv.ParseUint: parsing {quote(text)}: {'value out of range' if text else 'invalid syntax'}"
        )
    return int(text)


def _identifier(text: str) -> tuple[bool, int | str]:
    if not _WORD.fullmatch(text):
        raise EvalError(f"Invalid character(s) found in prerelease {quote(text)}" if text else "Prerelease is empty")
    return (False, _number(text, "Prerelease")) if _DIGITS.fullmatch(text) else (True, text)


def _cost(size: int, *_: int) -> int:
    return tenth(size)


OVERLOADS = [
    *(
        declare(f"semver({params}) -> {_Version.kind}", parse_semver, cost=_cost)
        for params in ("string", "string, bool")
    ),
    *(
        declare(f"isSemver({params}) -> bool", succeeds(parse_semver), cost=_cost)
        for params in ("string", "string, bool")
    ),
    *(declare(f"{_Version.kind} .{name}() -> int", attrgetter(name)) for name in ("major", "minor", "patch")),
    *comparisons(_Version.kind),
]
