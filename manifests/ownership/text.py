"""Styled text in which nothing from an object can act on the terminal."""

from rich.text import Text

from ...registry.fieldmanager.entries import Owner


def literal(text: str, style: str = "") -> Text:
    """Never read as markup, and with control characters spelled out."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
    return Text(text, style)


def label(owner: Owner) -> str:
    name = owner.manager or "(unnamed)"
    return f"{name}/{owner.subresource}" if owner.subresource else name
