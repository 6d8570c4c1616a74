"""Reads manifests as the loader does, but remembers where each stands, and goes on past what it cannot read."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..registry.meta.objects import dig
from .documents import KUBECTL, KUSTOMIZATION_NAMES, as_text, documents_in, read_bytes, split_documents, unpack
from .errors import ManifestError
from .loader import REQUIRED, files_in
from .places import STANDARD_INPUT, Document, Manifest, Place

_LINE = re.compile(r"\bline (\d+)")
_NUMBER = re.compile(r"^document \d+: ")


class Unreadable(NamedTuple):
    place: Place
    message: str


Entries = Iterator[Manifest | Unreadable]


def gather(sources: Iterable[str]) -> list[Manifest | Unreadable]:
    """A file that is named twice, as itself and through its folder, is read once."""
    entries: list[Manifest | Unreadable] = []
    seen: set[str] = set()
    for source in sources:
        try:
            paths: Sequence[Path | None] = [None] if source == "-" else files_in(source)
        except ManifestError as error:
            entries.append(Unreadable(Place(source), str(error).removeprefix(f"{source}: ")))
            continue
        for path in paths:
            if (identity := os.path.realpath(path) if path else "-") not in seen:
                seen.add(identity)
                entries += _in_file(path)
    return entries


def _in_file(path: Path | None) -> Entries:
    name = str(path or STANDARD_INPUT)
    try:
        if path and path.name in KUSTOMIZATION_NAMES:
            yield from _built(path)
        else:
            whole = as_text(read_bytes(path) if path else sys.stdin.buffer.read())
            for line, text in split_documents(whole.replace("\r\n", "\n").replace("\r", "\n")):
                yield from _in_document(Document(name, line, text))
    except ManifestError as error:
        is_built = path and path.name in KUSTOMIZATION_NAMES
        line_named = None if is_built else _LINE.search(str(error))
        yield Unreadable(Place(name, int(line_named[1]) if line_named else None), str(error))


def _in_document(document: Document) -> Entries:
    try:
        for _, content in documents_in(document.text, KUBECTL):
            yield from (Manifest(obj, document, position) for position, obj in unpack(content, REQUIRED))
    except ManifestError as error:
        message = _LINE.sub(lambda found: f"line {int(found[1]) + document.first_line - 1}", str(error))
        whole = Manifest({}, document).place_of() if error.__cause__ is None else Place(document.file)
        line = int(found[1]) if (found := _LINE.search(message)) else whole.line or document.first_line
        yield Unreadable(Place(document.file, line, document.helm_source), _NUMBER.sub("", message))


def _built(kustomization: Path) -> Entries:
    """An object is placed in the file that it was read from. A generated one is placed in the kustomization."""
    from .kustomize.build import build_with_origins

    read: dict[str, dict[tuple[str, str], Manifest]] = {}
    for obj, resource in build_with_origins(kustomization.parent):
        file = resource.origin.removeprefix("path: ").rstrip() if resource.origin.startswith("path: ") else ""
        if file and file not in read:
            entries = _in_file(Path(os.path.normpath(kustomization.parent / file)))
            read[file] = {_identity(entry): entry for entry in entries if isinstance(entry, Manifest)}
        first = resource.ids[0]
        if source := read.get(file, {}).get((first.kind, first.name)):
            yield Manifest(obj, source.document, source.position, str(kustomization))
        else:
            yield Manifest(obj, Document(str(kustomization), 1, ""))


def _identity(manifest: Manifest) -> tuple[str, str]:
    return manifest.obj["kind"], str(dig(manifest.obj, "metadata", "name"))
