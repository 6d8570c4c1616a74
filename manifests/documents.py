"""From bytes to objects: YAML or JSON documents, with lists unpacked."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ..registry.meta.objects import Object, dig
from ..registry.schema.errors import DecodeError
from ..registry.schema.json_text import parse_json
from ..registry.schema.yaml_text import Styled, parse_yaml_documents, plain_scalar
from .errors import ManifestError, located

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_NOT_SPACE = re.compile(r"\S")
_LIKE_JSON = re.compile(r'\s*\{\s*"')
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


def as_text(data: bytes) -> str:
    """As kubectl reads it: UTF-8, or UTF-16 with a BOM, which Windows PowerShell's `>` writes."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ManifestError(f"line {line} is not UTF-{16 if utf16 else 8} text; save the file as UTF-8") from error


def documents_in(text: str, dialect: Dialect = SETTINGS) -> Iterator[tuple[int, Any]]:
    """The documents that are not empty, each with its number."""
    repeats: list[str] = []
    if pieces := _json_pieces(text) if _LIKE_JSON.match(text) else None:
        documents: Iterator[Any] = map(parse_json, pieces)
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
            _check_repeats(repeats, dialect, merges="<<:" in text)
        repeats.clear()
        if document is not None and document != dialect.resolve(""):
            yield number, document


def _likely_cause(message: str, text: str) -> str:
    """The parser's words say little about what editors and web pages leave behind, often on the line before."""
    if not (place := re.search(r"line (\d+):", message)):
        return ""
    last = int(place[1])
    nearby = list(enumerate(text.split("\n", last)[:last], 1))[-2:]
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


def _json_pieces(text: str) -> list[bytes] | None:
    """JSON values one after another, as `jq` prints them; None for other text, which is then read as YAML."""
    pieces, position, decoder = [], 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, position):
            position = decoder.raw_decode(text, start.start())[1]
            pieces.append(text[start.start() : position].encode(errors="surrogatepass"))
    except (ValueError, RecursionError):
        return None
    return pieces


def objects_in(text: str, required: tuple[str, ...], dialect: Dialect = KUBECTL) -> list[Object]:
    """`required` has the dotted paths of the strings that each object must have."""
    objects: list[Object] = []
    for number, document in documents_in(text.removeprefix("\ufeff"), dialect):
        with located(f"document {number}"):
            objects += _unpack(document, required)
    return objects


def _unpack(document: Any, required: tuple[str, ...]) -> Iterator[Object]:
    if not isinstance(document, dict):
        found = "a list" if isinstance(document, list) else "plain text"
        raise ManifestError(f"expected an object with apiVersion and kind, found {found}")
    kind = document.get("kind")
    if isinstance(kind, str) and kind.endswith("List") and "items" in document:
        yield from _items(document, required)
        return
    if not isinstance(document.get("metadata") or {}, dict):
        raise ManifestError("metadata must be a map")
    for path in required:
        value = dig(document, *path.split("."))
        if not value or not isinstance(value, str):
            raise ManifestError(f"{path} must be text" if value else f"{path} is not set")
    yield document


def _items(listing: Object, required: tuple[str, ...]) -> Iterator[Object]:
    items = listing["items"] or []
    if not isinstance(items, list):
        raise ManifestError("items must be a list")
    # A server leaves the kind out of the items of a PodList and its like.
    implied = {"apiVersion": listing.get("apiVersion"), "kind": listing["kind"].removesuffix("List")}
    for index, item in enumerate(items):
        with located(f"items[{index}]"):
            yield from _unpack(implied | item if isinstance(item, dict) and implied["kind"] else item, required)
