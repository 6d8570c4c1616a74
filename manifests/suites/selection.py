"""Which tests and cases `--run` chooses."""

from ...registry.gocompat.regex import compile_regex
from ..errors import ManifestError
from .suite import Case, Test


class Selection:
    """`pattern` must be found in the name of the test or of the case; `test//case` asks for both."""

    def __init__(self, pattern: str) -> None:
        parts = pattern.split("//")
        if len(parts) > 2:
            raise ManifestError('invalid test filter: a filter may include at most one "//"')
        try:
            self._test, self._case = compile_regex(parts[0]), compile_regex(parts[-1])
        except ValueError as error:
            raise ManifestError(f"invalid test filter: {error}") from error
        self._combine = all if len(parts) == 2 else any

    def has_test(self, test: Test) -> bool:
        return not test.skip and bool(
            self._test.search(test.name) or any(self._fits(test, case) for case in test.cases)
        )

    def has_case(self, test: Test, case: Case) -> bool:
        return not case.skip and self._fits(test, case)

    def _fits(self, test: Test, case: Case) -> bool:
        return self._combine([self._test.search(test.name), self._case.search(case.name)])
