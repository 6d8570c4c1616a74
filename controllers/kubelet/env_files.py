"""Files of variables, which a `fileKeyRef` reads: lines of `NAME='value'`, and comments."""

import re

from .sources import Lack

# A value may span lines. After a blank, it counts as empty.
_ENTRY = re.compile(r"[ \t]*+(?:#.*|([^=\n]*[^= \t\n])=(?:[ \t].*|'([^']*)'[ \t]*(?:#.*)?))?(?:\n|\Z)")


def value_in(text: str, key: str) -> str:
    """The first value of the key, or nothing. Raises Lack for a malformed line before it."""
    text, position = text.replace("\r\n", "\n"), 0
    while position < len(text):
        if not (entry := _ENTRY.match(text, position)):
            raise Lack("couldn't parse env file")
        if entry[1] == key:
            return entry[2] or ""
        position = entry.end()
    return ""
