"""The format of a Suite, and finding Suites."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...registry.gatekeeper.errors import RuleError
from ...registry.gatekeeper.model import Model
from ...registry.gocompat.text import quote
from ...registry.meta.objects import dig
from ..documents import KUBECTL, as_text, documents_in, read_bytes
from ..errors import ManifestError, located

_EXTENSIONS = (".yaml", ".yml")
_GROUP = "test.gatekeeper.sh/"


class Assertion(Model):
    violations: Any = "yes"
    message: str | None = None


class Case(Model):
    name: str = ""
    object: str = ""
    inventory: list[str] = []
    assertions: list[Assertion] = []
    skip: bool = False


class Test(Model):
    name: str = ""
    template: str = ""
    constraint: str = ""
    expansion: str = ""
    cases: list[Case] = []
    invalid: bool = False
    skip: bool = False


class Suite(Model):
    tests: list[Test] = []
    skip: bool = False


def find_suites(target: str) -> list[tuple[str, Suite]]:
    """Those in a file, in a folder or, for `folder/...`, anywhere below it. Each comes with its path."""
    suites = [(path, suite) for path in sorted(_files(target)) for suite in _suites_in(path)]
    if not suites:
        hint = f"; {os.path.join(target, '...')} looks in the folders below" if os.path.isdir(target) else ""
        raise ManifestError(f"{target}: found no Suite{hint}")
    return suites


def _files(target: str) -> Iterator[str]:
    recursive = os.path.basename(target) == "..."
    folder = (target.removesuffix("...") or ".") if recursive else target
    if os.path.isdir(folder):
        for parent, _, names in os.walk(folder):
            yield from (os.path.join(parent, name) for name in names if name.endswith(_EXTENSIONS))
            if not recursive:
                return
    elif recursive:
        raise ManifestError(f"can only recursively traverse directories, not a directory: {quote(folder)}")
    else:
        yield target


def _suites_in(path: str) -> Iterator[Suite]:
    with located(path):
        text = as_text(read_bytes(Path(path)))
        for _, document in documents_in(text, KUBECTL) if _GROUP in text else ():
            if dig(document, "kind") == "Suite" and str(document.get("apiVersion")).startswith(_GROUP):
                try:
                    yield Suite.parse(document, "Suite")
                except RuleError as error:
                    raise ManifestError(str(error)) from error
