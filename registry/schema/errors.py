"""Why a body could not be read."""


class DecodeError(ValueError):
    """Text or a value that does not fit its type. The message is Go's."""
