"""A snapshot as a file: JSON, with a format version, and a checksum because a restore trusts what it is given."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import orjson

from ...registry.gocompat.text import dump_json
from ...storage.errors import StorageError
from ...storage.formats import FORMAT_1_KUBERNETES, KUBERNETES_VERSION, NEWEST_FORMAT, format_for
from ...storage.record import Record
from ..credentials import write_privately

_MARK = "kubesimSnapshot"


def encode(records: Iterable[Record], version: str) -> bytes:
    """A line for the header, then one for each object."""
    body = b"".join(
        orjson.dumps([record.resource, record.key, record.fields, orjson.Fragment(record.data)]) + b"\n"
        for record in records
    )
    header = {_MARK: format_for(version), KUBERNETES_VERSION: version, "sha256": _checksum(body.splitlines())}
    return orjson.dumps(header) + b"\n" + body


def decode(content: bytes, origin: object) -> tuple[tuple[Record, ...], str]:
    """The records, and their version of Kubernetes."""
    first, *lines = content.splitlines() or [b""]
    try:
        header = orjson.loads(first)
        newer = header[_MARK] > NEWEST_FORMAT
    except (ValueError, LookupError, TypeError):
        raise StorageError(f"{origin} is not a kubesim snapshot") from None
    if newer:
        raise StorageError(f"{origin} was written by a newer kubesim (format {header[_MARK]}); upgrade to open it")
    if header.get("sha256") != _checksum(lines):
        raise StorageError(f"{origin} is damaged: it has been cut short or edited")
    try:
        return tuple(map(_record, lines)), str(header.get(KUBERNETES_VERSION, FORMAT_1_KUBERNETES))
    except (ValueError, LookupError, TypeError) as error:
        raise StorageError(f"{origin} is damaged: an object cannot be read") from error


def _checksum(lines: list[bytes]) -> str:
    """Of the lines without their endings, which git may change."""
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


def _record(line: bytes) -> Record:
    resource, key, fields, obj = orjson.loads(line)
    revision, data = int(obj["metadata"]["resourceVersion"]), bytes(memoryview(dump_json(obj)))
    return Record(resource, key, revision, data, obj["metadata"].get("labels") or {}, fields)


def read(path: Path) -> tuple[tuple[Record, ...], str]:
    try:
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error


def write(path: Path, content: bytes) -> None:
    try:
        write_privately(path, content)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from error
