"""Paths of files in volumes."""

from ...meta.field import FieldError, Path, invalid


def no_backsteps(text: str, path: Path) -> list[FieldError]:
    return [invalid(path, text, "must not contain '..'")] if ".." in text.split("/") else []


def descending(text: str, path: Path) -> list[FieldError]:
    absolute = [invalid(path, text, "must be a relative path")] if text.startswith("/") else []
    return absolute + no_backsteps(text, path)


def unreserved(text: str, path: Path) -> list[FieldError]:
    """A descending path that keeps clear of the kubelet's own `..data` folders."""
    errors = descending(text, path)
    if text.startswith("..") and not text.startswith("../"):
        errors.append(invalid(path, text, "must not start with '..'"))
    return errors
