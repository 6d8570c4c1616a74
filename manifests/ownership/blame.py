"""An object with the managers of each field beside it."""

from collections.abc import Iterator
from itertools import cycle

from rich.text import Text

from ...registry.fieldmanager.entries import Owner, Owners
from ...registry.meta.objects import Object
from .lines import owned_lines, owners_of
from .text import label, literal

_COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red")
_WIDEST_GUTTER = 48


def blame_lines(obj: Object) -> Iterator[Text]:
    """The annotated object, then a line on each manager. Raises ManifestError."""
    owners = owners_of(obj)
    colours = dict(zip(dict.fromkeys(map(label, owners)), cycle(_COLOURS)))
    rows = [(_gutter(line.owners, colours), line.text) for line in owned_lines(obj, owners)]
    width = min(max(gutter.cell_len for gutter, _ in rows), _WIDEST_GUTTER)
    for gutter, text in rows:
        yield Text.assemble(gutter, " " * (width - gutter.cell_len), (" | ", "dim"), literal(text))
    yield Text()
    yield from _legend(owners, colours)


def _gutter(owners: tuple[Owner, ...], colours: dict[str, str]) -> Text:
    return Text(", ").join(literal(name, colours[name]) for name in sorted(set(map(label, owners))))


def _legend(owners: Owners, colours: dict[str, str]) -> Iterator[Text]:
    for owner, owned_set in owners.items():
        when = f" at {owned_set.time}" if owned_set.time else ""
        name = label(owner)
        yield Text.assemble(
            literal(name, colours[name]), literal(f": {owner.operation} of {owned_set.api_version}{when}")
        )
