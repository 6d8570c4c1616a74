"""How a rule spells a property whose name is no identifier."""

import re

RESERVED = frozenset(
    ("true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function", "if", "import")
) | {"let", "loop", "package", "namespace", "return", "var", "void", "while"}

_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_ORIGINALS = {escape: original for original, escape in _ESCAPES.items()}
_SPELLABLE = re.compile(r"[A-Za-z_./-][\w./-]*", re.ASCII)


def escape(name: str) -> str:
    """Empty if there is no way to spell it."""
    if name in RESERVED:
        return f"__{name}__"
    return re.sub("__|[./-]", lambda found: _ESCAPES[found[0]], name) if _SPELLABLE.fullmatch(name) else ""


def unescape(name: str) -> str:
    if "__" not in name:
        return name
    if name[2:-2] in RESERVED and name == f"__{name[2:-2]}__":
        return name[2:-2]
    return re.sub("|".join(_ORIGINALS), lambda found: _ORIGINALS[found[0]], name)
