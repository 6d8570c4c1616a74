"""What commands share: the forms of their flags, and how they speak."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NoReturn

from cyclopts import Parameter

from ..registry.meta.terminal import harmless

if TYPE_CHECKING:
    from rich.text import Text

Repeated = Annotated[tuple[str, ...], Parameter(negative="")]
Switch = Annotated[bool, Parameter(negative="")]
Namespace = Annotated[str, Parameter(alias="-n")]


class CommandError(Exception):
    """A command cannot go on. The text says why, and what to do."""


def tell(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def fail(text: str, code: int = 1) -> NoReturn:
    tell(f"error: {text}")
    sys.exit(code)


def refuse_flags(*words: str) -> None:
    """For arguments that may begin with a hyphen, where the parser also puts the flags that it does not know."""
    for word in words:
        if word.startswith("-") and word != "-":
            fail(f"Unknown option: {word.partition('=')[0]}. See --help.", 2)


def show(lines: Iterable["Text"]) -> None:
    """In colour only on a terminal."""
    from rich.console import Console

    console = Console(soft_wrap=True, highlight=False)
    for line in lines:
        console.print(line)


@contextmanager
def working(what: str) -> Iterator[None]:
    """Show that long work goes on, if there is a terminal to see it."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(harmless(what))):
        yield
