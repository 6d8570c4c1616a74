"""YAML text as Kubernetes reads and writes it. PyYAML loads only when some text needs it."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from .json_text import parse_clean_json
from .yaml_scalars import Styled, plain_scalar

__all__ = ["Styled", "dump_yaml", "duplicates_error", "parse_yaml", "parse_yaml_documents", "plain_scalar"]

# JSON that YAML may read in another way: floats, which turn whole, and some escapes and DEL, which it refuses.
_FLOAT = re.compile(rb"[.eE](?<=[0-9].)[-+0-9eE]++\s*+[,\]}]")
_REFUSED = (b"\\ud", b"\\uD", b"\\/", b"\x7f")
# Beyond ASCII: control characters, line breaks and what is no character, which YAML refuses or folds.
_SPECIAL = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]|\xef(?:\xbb\xbf|\xbf[\xbe\xbf])")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')


def parse_yaml(data: bytes | str, duplicates: list[str] | None = None) -> Any:
    """The first document, or None. `duplicates` gets Go's note on each repeated key; the last value wins."""
    text = _encoded(data)
    if _may_be_plain_json(text) and (value := parse_clean_json(text)) is not None and not _has_floats(text):
        return value
    from .yaml_reader import Reader

    reader = Reader(text, plain_scalar, true_lines=False)
    value = next(reader.documents(), None)
    if duplicates is not None:
        duplicates += reader.duplicates
    return value


def _may_be_plain_json(text: bytes) -> bool:
    if not text.startswith(b"{") or any(mark in text for mark in _REFUSED):
        return False
    return text.isascii() or not _SPECIAL.search(text)


def _has_floats(json_text: bytes) -> bool:
    """What looks like one is mostly inside a string, such as a CRD's pattern."""
    return bool(_FLOAT.search(json_text) and _FLOAT.search(_STRING.sub(b"", json_text)))


def parse_yaml_documents(
    data: bytes | str,
    resolve: Callable[[str], Any] = plain_scalar,
    duplicates: list[str] | None = None,
    own_keys_win: bool = False,
    styled: Styled | None = None,
) -> Iterator[Any]:
    """Each document in turn, and None for an empty one. `resolve` gives unquoted text its meaning."""
    from .yaml_reader import Reader

    reader = Reader(_encoded(data), resolve, true_lines=True)
    reader.own_keys_win, reader.styled = own_keys_win, styled
    if duplicates is not None:
        reader.duplicates = duplicates
    return reader.documents()


def duplicates_error(duplicates: list[str]) -> str:
    """How Go's strict reading reports the notes on repeated keys."""
    return "\n  ".join(["yaml: unmarshal errors:", *duplicates])


def dump_yaml(value: Any) -> str:
    """As `kubectl get -o yaml` prints it."""
    from .yaml_writer import write

    return write(value)


def _encoded(data: bytes | str) -> bytes:
    return data.encode(errors="surrogatepass") if isinstance(data, str) else data
