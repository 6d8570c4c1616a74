"""JSON patch (RFC 6902), as Kubernetes has it.

It is more lenient than the RFC: negative indices count from the end, and a key that an object lacks can be replaced,
and reads as null for `test` and `copy`.
"""

import re
from typing import Any

import orjson

from ..gocompat.text import quote
from ..schema.json_text import too_deep
from .errors import FailedTest, PatchError

MAX_OPERATIONS = 10_000
_MAX_COPIED_BYTES = 3 * 1024 * 1024
_INDEX = re.compile(r"[+-]?[0-9]{1,19}")

_Container = dict[str, Any] | list[Any]


def apply_json_patch(document: Any, operations: list[Any]) -> Any:
    if len(operations) > MAX_OPERATIONS:
        raise PatchError(f"The allowed maximum operations in a JSON patch is {MAX_OPERATIONS}, got {len(operations)}")
    editor = _Editor(orjson.loads(_text(document)))
    for operation in orjson.loads(_text(operations)):
        editor.run(operation if isinstance(operation, dict) else {})
    if too_deep(editor.root):
        raise PatchError("exceeded max depth")
    return editor.root


class _Editor:
    """Changes its own copy of the document in place."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self._copied_bytes = 0

    def run(self, operation: dict[str, Any]) -> None:
        name, value = operation.get("op"), operation.get("value")
        if name not in ("add", "remove", "replace", "move", "copy", "test"):
            raise PatchError(f"Unexpected kind: {name if isinstance(name, str) else 'unknown'}")
        path = _pointer(operation, "path")
        if name == "remove":
            self._take(name, path)
        elif name == "test":
            self._test(path, operation)
        elif name in ("move", "copy"):
            source = _pointer(operation, "from")
            self._add(name, path, self._take(name, source) if name == "move" else self._copy(source))
        elif name == "add":
            self._add(name, path, value)
        else:
            self._replace(path, value)

    def _add(self, name: str, path: str, value: Any) -> None:
        parent, key = self._locate(name, path)
        if isinstance(parent, dict):
            parent[key] = value
        else:
            parent.insert(len(parent) if key == "-" else _index(key, len(parent) + 1), value)

    def _replace(self, path: str, value: Any) -> None:
        if not path:
            self.root = value if isinstance(value, dict | list) else self.root
            return
        parent, key = self._locate("replace", path)
        if isinstance(parent, dict):
            parent[key] = value
        else:
            parent[_index(key, len(parent))] = value

    def _take(self, name: str, path: str) -> Any:
        parent, key = self._locate(name, path)
        if isinstance(parent, list):
            return parent.pop(_index(key, len(parent)))
        if key not in parent:
            raise PatchError(
                f"error in {name} for path: '{path}': Unable to remove nonexistent key: {key}: missing value"
            )
        return parent.pop(key)

    def _copy(self, path: str) -> Any:
        text = _text(_child(*self._locate("copy", path)))
        self._copied_bytes += len(text)
        if self._copied_bytes > _MAX_COPIED_BYTES:
            raise PatchError(
                f"Unable to complete the copy, the accumulated size increase of copy is {self._copied_bytes}, "
                f"exceeding the limit {_MAX_COPIED_BYTES}"
            )
        return orjson.loads(text)

    def _test(self, path: str, operation: dict[str, Any]) -> None:
        found = _child(*self._locate("test", path)) if path else self.root
        # Values are compared as text, so 1, 1.0 and true all differ.
        if "value" not in operation or _text(found) != _text(operation["value"]):
            raise FailedTest(f"testing value {path} failed: test failed")

    def _locate(self, name: str, path: str) -> tuple[_Container, str]:
        """The container that the path ends in, and its last step. What precedes the first slash is ignored."""
        keys = [key.replace("~1", "/").replace("~0", "~") for key in path.split("/")[1:]]
        parent = self.root if keys else None
        for key in keys[:-1]:
            parent = _child(parent, key) if isinstance(parent, dict | list) else None
        if not isinstance(parent, dict | list):
            shown = quote(path) if name in ("add", "remove") else path
            raise PatchError(f"{name} operation does not apply: doc is missing path: {shown}: missing value")
        return parent, keys[-1]


def _pointer(operation: dict[str, Any], member: str) -> str:
    pointer = operation.get(member)
    if not isinstance(pointer, str):
        raise PatchError(f"{operation['op']} operation failed to decode {member}: missing value")
    return pointer


def _child(parent: _Container, key: str) -> Any:
    return parent.get(key) if isinstance(parent, dict) else parent[_index(key, len(parent))]


def _index(key: str, size: int) -> int:
    if not _INDEX.fullmatch(key):
        raise PatchError(f"value was not a proper array index: '{key}'")
    if not -size <= int(key) < size:
        raise PatchError(f"Unable to access invalid index: {key}: invalid index referenced")
    return int(key) % size


def _text(value: Any) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError as error:
        raise PatchError("exceeded max depth") from error
