"""JSON merge patch (RFC 7386), as Kubernetes has it."""

from typing import Any


def apply_merge_patch(document: Any, patch: Any) -> Any:
    if not isinstance(document, dict):
        return without_nulls(patch)
    if not isinstance(patch, dict):
        return patch
    result = document.copy()
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = apply_merge_patch(document.get(key), value)
    return result


def without_nulls(value: Any) -> Any:
    """Unlike the RFC, Kubernetes also drops the null fields of objects inside lists."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    return value
