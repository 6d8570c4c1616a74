"""From bytes to objects: YAML or JSON documents, with lists unpacked."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from ..registry.meta.objects import Object, dig
from ..registry.schema.errors import DecodeError
from ..registry.schema.json_text import parse_json
from ..registry.schema.yaml_text import Styled, parse_yaml_documents, plain_scalar
from .errors import ManifestError, located
from .field_paths import Steps

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_NOT_SPACE = re.compile(r"\S")
_LIKE_JSON = re.compile(r'\s*\{\s*"')
_DOCUMENT_START = re.compile(r"\n(?:%.*\n)*---(?!\S)")
_SLIPS = (
    (r" *\t", "is indented with a tab"),
    (r".*\xa0", "holds a no-break space"),
    (r"```", "is a Markdown fence"),
    (r"\s*/[/*]", "is a comment that neither JSON nor YAML allows"),
)


@dataclass(frozen=True)
class Dialect:
    """kubectl and kustomize read YAML differently."""

    resolve: Callable[[str], Any] = plain_scalar  # gives unquoted text its meaning
    own_keys_win: bool = False  # over those that a later `<<` brings
    unique_keys: bool = False
    holds_objects: bool = True
    styled: Styled | None = None


KUBECTL = Dialect()
SETTINGS = Dialect(holds_objects=False)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ManifestError(str(error.strerror)) from error
    except ValueError as error:
        raise ManifestError("a path cannot hold a NUL character") from error


def as_text(data: bytes) -> str:
    """As kubectl reads it: UTF-8, or UTF-16 with a BOM, which Windows PowerShell's `>` writes."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ManifestError(f"line {line} is not UTF-{16 if utf16 else 8} text; save the file as UTF-8") from error
    if "\0" in text[:2]:
        raise ManifestError("it looks like UTF-32, or UTF-16 without a byte order mark; save the file as UTF-8")
    return text


def documents_in(text: str, dialect: Dialect = SETTINGS) -> Iterator[tuple[int, Any]]:
    """The documents that are not empty, each with its number."""
    repeats: list[str] = []
    merges = "<<:" in text
    if spans := _json_spans(text):
        documents: Iterator[Any] = (parse_json(text[span].encode(errors="surrogatepass")) for span in spans)
    else:
        documents = parse_yaml_documents(text, dialect.resolve, repeats, dialect.own_keys_win, dialect.styled)
    for number in count(1):
        with located(f"document {number}"):
            try:
                document = next(documents)
            except StopIteration:
                return
            except DecodeError as error:
                raise ManifestError(f"{error}{_likely_cause(str(error), text)}") from error
            _check_repeats(repeats, dialect, merges)
        repeats.clear()
        if document is not None and document != dialect.resolve(""):
            yield number, document


def _likely_cause(message: str, text: str) -> str:
    """The parser's words say little about what editors and web pages leave behind, often a line or two before."""
    if not (place := re.search(r"line (\d+):", message)):
        return ""
    last = int(place[1])
    nearby = list(enumerate(text.split("\n", last)[:last], 1))[-3:]
    causes = (f"; line {number} {cause}" for number, line in nearby for mark, cause in _SLIPS if re.match(mark, line))
    return next(causes, "")


def _check_repeats(repeats: list[str], dialect: Dialect, merges: bool) -> None:
    """The last of a repeated key wins, which must not silently drop a whole object."""
    heads = [note for note in repeats if '"apiVersion"' in note or '"kind"' in note]
    # To kubectl's reader, a key that `<<` brings as well counts as repeated.
    if dialect.holds_objects and len(heads) > 1 and (dialect.own_keys_win or not merges):
        raise ManifestError(f"{heads[0]}; is a `---` missing between two objects?")
    if dialect.unique_keys and repeats:
        raise ManifestError(repeats[0])


def split_documents(text: str) -> Iterator[tuple[int, str]]:
    """The text of each document, with the number of its first line, so that each can be read on its own."""
    starts = [span.start for span in _json_spans(text) or ()]
    starts = starts or [0, *(found.start() + 1 for found in _DOCUMENT_START.finditer(text))]
    if text.startswith("%"):  # a directive belongs to the document after it
        del starts[1:2]
    line = 1 + text.count("\n", 0, starts[0])
    for start, end in pairwise([*starts, len(text)]):
        yield line, text[start:end]
        line += text.count("\n", start, end)


def _json_spans(text: str) -> list[slice] | None:
    """JSON values one after another, as `jq` prints them; None for other text, which is then read as YAML."""
    if not _LIKE_JSON.match(text):
        return None
    spans, position, decoder = [], 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, position):
            position = decoder.raw_decode(text, start.start())[1]
            spans.append(slice(start.start(), position))
    except (ValueError, RecursionError):
        return None
    return spans


def objects_in(text: str, required: tuple[str, ...], dialect: Dialect = KUBECTL) -> list[Object]:
    """`required` has the dotted paths of the strings that each object must have."""
    objects: list[Object] = []
    for number, document in documents_in(text.removeprefix("\ufeff"), dialect):
        with located(f"document {number}"):
            objects += (obj for _, obj in unpack(document, required))
    return objects


def unpack(document: Any, required: tuple[str, ...], position: Steps = ()) -> Iterator[tuple[Steps, Object]]:
    """Each object, with its position in the document."""
    if not isinstance(document, dict):
        found = "a list" if isinstance(document, list) else "plain text"
        raise ManifestError(f"expected an object with apiVersion and kind, found {found}")
    kind = document.get("kind")
    if isinstance(kind, str) and kind.endswith("List") and "items" in document:
        yield from _items(document, required, position)
        return
    if not isinstance(document.get("metadata") or {}, dict):
        raise ManifestError("metadata must be a map")
    for path in required:
        value = dig(document, *path.split("."))
        if not value or not isinstance(value, str):
            raise ManifestError(f"{path} must be text" if value else f"{path} is not set")
    yield position, document


def _items(listing: Object, required: tuple[str, ...], position: Steps) -> Iterator[tuple[Steps, Object]]:
    items = listing["items"] or []
    if not isinstance(items, list):
        raise ManifestError("items must be a list")
    # A server leaves the kind out of the items of a PodList and its like.
    implied = {"apiVersion": listing.get("apiVersion"), "kind": listing["kind"].removesuffix("List")}
    for index, item in enumerate(items):
        with located(f"items[{index}]"):
            whole = implied | item if isinstance(item, dict) and implied["kind"] else item
            yield from unpack(whole, required, (*position, "items", index))
