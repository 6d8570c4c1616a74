"""The versions that are served."""

from functools import cache

DEFAULT_VERSION = "1.34"
# Oldest first, each with the release that it was compared with.
RELEASES = {"1.33": "1.33.4", "1.34": "1.34.3", "1.35": "1.35.5", "1.36": "1.36.1"}
VERSIONS = tuple(RELEASES)


@cache
def minor_of(version: str) -> int:
    return int(version.split(".")[1])
