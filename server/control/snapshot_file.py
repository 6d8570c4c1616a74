"""A snapshot as a file: JSON, with a format version, and a checksum because a restore trusts what it is given."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import orjson

from ...registry.gocompat.text import dump_json
from ...storage.errors import StorageError
from ...storage.record import Record
from ..credentials import write_privately

FORMAT_VERSION = 1
_MARK = "kubesimSnapshot"


def encode(records: Iterable[Record]) -> bytes:
    """A line for the header, then one for each object."""
    body = b"".join(
        orjson.dumps([record.resource, record.key, record.fields, orjson.Fragment(record.data)]) + b"\n"
        for record in records
    )
    return orjson.dumps({_MARK: FORMAT_VERSION, "sha256": _checksum(body.splitlines())}) + b"\n" + body


def decode(content: bytes, origin: object) -> tuple[Record, ...]:
    first, *lines = content.splitlines() or [b""]
    try:
        header = orjson.loads(first)
        newer = header[_MARK] > FORMAT_VERSION
    except (ValueError, LookupError, TypeError):
        raise StorageError(f"{origin} is not a kubesim snapshot") from None
    if newer:
        raise StorageError(f"{origin} was written by a newer kubesim (format {header[_MARK]}); upgrade to open it")
    if header.get("sha256") != _checksum(lines):
        raise StorageError(f"{origin} is damaged: it has been cut short or edited")
    try:
        return tuple(map(_record, lines))
    except (ValueError, LookupError, TypeError) as error:
        raise StorageError(f"{origin} is damaged: an object cannot be read") from error


def _checksum(lines: list[bytes]) -> str:
    """Of the lines without their endings, which git may change."""
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


def _record(line: bytes) -> Record:
    resource, key, fields, obj = orjson.loads(line)
    revision, data = int(obj["metadata"]["resourceVersion"]), bytes(memoryview(dump_json(obj)))
    return Record(resource, key, revision, data, obj["metadata"].get("labels") or {}, fields)


def read(path: Path) -> tuple[Record, ...]:
    try:
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error


def write(path: Path, content: bytes) -> None:
    try:
        write_privately(path, content)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from error
