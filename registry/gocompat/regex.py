"""Users' regular expressions: Go's syntax and errors, in linear time."""

from functools import lru_cache
from typing import Any

_GO_WORDS = {
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "missing ]": "missing closing ]",
    "missing )": "missing closing )",
    "no argument for repetition operator": "missing argument to repetition operator",
    "invalid repetition size": "invalid repeat count",
    "bad repetition operator": "invalid nested repetition operator",
    "trailing \\": "trailing backslash at end of expression",
    "invalid named capture group": "invalid named capture",
}


@lru_cache(maxsize=1024)
def compile_regex(pattern: str) -> Any:
    """Raises ValueError."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        fault, _, part = error.args[0].decode(errors="replace").partition(": ")
        raise ValueError(f"error parsing regexp: {_GO_WORDS.get(fault, fault)}: `{part}`") from None
