"""What commands say on standard error."""

import sys
from typing import NoReturn


class CommandError(Exception):
    """A command cannot go on. The text says why, and what to do."""


def harmless(text: str) -> str:
    """Users' text, with the characters that a terminal would obey made visible."""
    return "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text)


def tell(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def fail(text: str, code: int = 1) -> NoReturn:
    tell(f"error: {text}")
    sys.exit(code)
