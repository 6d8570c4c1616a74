"""Runs Suites as gator does: with no cluster, so that an object gets no defaults and no validation."""

from contextlib import suppress
from pathlib import Path

from ...registry.assembly import Registry
from ...registry.catalog.settings import Settings
from ...registry.gatekeeper.constraints.actions import GATOR
from ...registry.gatekeeper.constraints.constraint import Constraint, Policy, check_file
from ...registry.gatekeeper.constraints.judge import Judge
from ...registry.gatekeeper.constraints.template import Languages, Template
from ...registry.gatekeeper.errors import RuleError, SchemaError
from ...registry.gatekeeper.rego.server import Inventory
from ...registry.gatekeeper.system import System
from ...storage.log import Log
from ..errors import ManifestError
from .assertions import check
from .files import Files
from .results import Result
from .selection import Selection
from .suite import Case, Suite, Test


class Runner:
    def __init__(self, languages: Languages, selection: Selection, *, traces: bool) -> None:
        self._languages = languages
        self._selection = selection
        self._traces = traces
        self._registry = Registry(Settings(), Log())  # never started: it only knows what a valid definition is
        self._policy: Policy | None = None  # held, as the next test is likely to have the same template

    async def run(self, path: str, suite: Suite) -> Result:
        result, files = Result(path), Files(Path(path).parent)
        with result.recording():
            result.parts = [await self._run_test(test, files) for test in ([] if suite.skip else suite.tests)]
        return result

    async def _run_test(self, test: Test, files: Files) -> Result:
        result = Result(test.name, skipped=not self._selection.has_test(test))
        with result.recording():
            if test.invalid and not result.skipped:
                await self._expect_invalid(test, files)
            elif not result.skipped:
                constraint = await self._constraint(test, files)
                system = System(files.expansions(test.expansion), lambda: self._registry.dialer)
                result.parts = [await self._run_case(test, case, files, constraint, system) for case in test.cases]
        return result

    async def _constraint(self, test: Test, files: Files) -> Constraint:
        try:
            template = Template(files.template(test.template), self._registry.catalog)
            self._policy = await template.compile(self._languages)
        except RuleError as error:
            raise RuleError(f"adding template: {error}") from error
        check_file(obj := files.constraint(test.constraint), template)
        return Constraint(obj, template, self._policy)

    async def _expect_invalid(self, test: Test, files: Files) -> None:
        with suppress(SchemaError):
            await self._constraint(test, files)
            raise ManifestError("constraint should have failed schema validation")

    async def _run_case(self, test: Test, case: Case, files: Files, constraint: Constraint, system: System) -> Result:
        result = Result(case.name, skipped=not self._selection.has_case(test, case))
        self._languages.rego.on_trace = result.traces.append if self._traces else None
        with result.recording():
            if not result.skipped:
                await _check_case(case, files, constraint, system)
        return result


async def _check_case(case: Case, files: Files, constraint: Constraint, system: System) -> None:
    if not case.object:
        raise ManifestError("invalid Case: must define object")
    if not case.assertions:
        raise ManifestError("invalid Case: assertions must be non-empty")
    objects = files.inventory(case.inventory)

    async def inventory() -> Inventory:
        return objects

    violations = await Judge(GATOR, [constraint], system, inventory).review(files.review(case.object, objects))
    for assertion in case.assertions:
        check(assertion, [violation.message for violation in violations])
