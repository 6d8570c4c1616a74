"""Why a patch cannot be applied. The messages are the real server's."""


class PatchError(ValueError):
    """A patch that does not fit its document."""


class MalformedPatch(PatchError):
    """A patch that could fit no document."""


class FailedTest(PatchError):
    """A JSON patch's `test` found another value."""


class NestedLists(PatchError):
    def __init__(self) -> None:
        super().__init__("lists of lists are not supported")
