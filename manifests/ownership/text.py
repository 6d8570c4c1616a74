"""Styled text in which nothing from an object can act on the terminal."""

from rich.text import Text

from ...registry.fieldmanager.entries import Owner
from ...registry.meta.terminal import harmless


def literal(text: str, style: str = "") -> Text:
    """Never read as markup, and with control characters spelled out."""
    return Text(harmless(text, keep=""), style)


def label(owner: Owner) -> str:
    name = owner.manager or "(unnamed)"
    return f"{name}/{owner.subresource}" if owner.subresource else name
