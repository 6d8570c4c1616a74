"""Users' text on its way to a terminal."""


def harmless(text: str, keep: str = "\n\t") -> str:
    """With the characters that a terminal would obey spelled out, but for those to `keep`."""
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)
