"""The result of a suite, a test or a case, and its lines in the manner of `go test`, as gator prints them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...registry.gatekeeper.errors import RuleError
from ..errors import ManifestError


@dataclass
class Result:
    name: str
    skipped: bool = False
    error: str = ""
    seconds: float = 0
    parts: list["Result"] = field(default_factory=list)
    traces: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return bool(self.error) or any(part.failed for part in self.parts)

    @contextmanager
    def recording(self) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        except (ManifestError, RuleError) as error:
            self.error = str(error)
        self.seconds = time.monotonic() - start


def suite_lines(suite: Result, verbose: bool) -> Iterator[str]:
    for test in suite.parts:
        yield from _lines(test, verbose, "", "  ")
    yield f"{'FAIL' if suite.failed else 'ok'}\t{suite.name}\t{suite.seconds:.3f}s"


def _lines(result: Result, verbose: bool, indent: str, error_indent: str) -> Iterator[str]:
    if verbose:
        yield f"{indent}=== {'SKIP' if result.skipped else 'RUN '}  {result.name}"
    for case in result.parts:
        yield from _lines(case, verbose, " " * 4, " " * 8)
    if result.failed or (verbose and not result.skipped):
        yield f"{indent}--- {'FAIL' if result.failed else 'PASS'}: {result.name}\t({result.seconds:.3f}s)"
    if result.error:
        yield error_indent + result.error
    yield from (f"TRACE: {result.name}\n{trace}" for trace in result.traces)
