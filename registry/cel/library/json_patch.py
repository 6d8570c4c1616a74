"""What only the mutations of a policy may call."""

from ..functions import declare

OVERLOADS = [
    declare("jsonpatch.escapeKey(string) -> string", lambda key: key.replace("~", "~0").replace("/", "~1")),
]
