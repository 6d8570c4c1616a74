"""Finds damage inside a data file's values, which SQLite's own check does not look at."""

from pathlib import Path

import orjson

from ..storage.errors import StorageError
from ..storage.log import Log
from .credentials import Credentials


def refuse_if_damaged(log: Log, path: Path) -> None:
    try:
        if not 0 <= int(log.settings.get("port", 0)) < 2**16:
            raise ValueError("there is no such port")
        Credentials(log.settings)
    except Exception as error:  # a key's parser has errors of many classes
        raise StorageError(f"{path} is damaged: its port or its credentials cannot be read") from error
    for record in (record for resource in log.resources() for record in log.records(resource)):
        try:
            orjson.loads(record.data)["metadata"]["name"]
        except (ValueError, LookupError, TypeError) as error:
            raise StorageError(f"{path} is damaged: {record.resource} {record.key} cannot be read") from error
