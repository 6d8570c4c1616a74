"""The verbs that a fault can name. They stand apart from `rules`, which imports pydantic."""

from typing import Literal

Verb = Literal["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]
WRITES: tuple[Verb, ...] = ("create", "update", "patch", "delete", "deletecollection")
