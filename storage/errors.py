"""How the log can refuse."""


class StorageError(Exception):
    """The database could not be opened or written. The text is for the user."""


class Outdated(Exception):
    """The record has changed since the revision that a write was based on."""


class Compacted(Exception):
    """The history no longer reaches back to the revision that was asked for."""

    def __init__(self, oldest: int) -> None:
        self.oldest = oldest
