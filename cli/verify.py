"""`kubesim verify`: run gator's Suite files."""

import asyncio
import sys
from typing import Annotated

from cyclopts import Parameter

from ..manifests.suites.results import suite_lines
from ..manifests.suites.runner import Runner
from ..manifests.suites.selection import Selection
from ..manifests.suites.suite import Suite, find_suites
from ..registry.gatekeeper.constraints.cel_policy import FailurePolicy
from ..registry.gatekeeper.constraints.template import Languages
from ..registry.gatekeeper.rego.engine import Engine
from ..registry.meta.terminal import harmless
from .console import Switch


def verify(
    *paths: Annotated[str, Parameter(required=True)],
    run: Annotated[str, Parameter(alias="-r")] = "",
    verbose: Annotated[Switch, Parameter(alias="-v")] = False,
    trace: Annotated[Switch, Parameter(alias="-t")] = False,
    cel: Annotated[Switch, Parameter(name="--enable-k8s-native-validation")] = True,
    failure_policy: Annotated[FailurePolicy, Parameter(name="--default-k8s-native-validation-failure-policy")] = "Fail",
) -> None:
    """Test ConstraintTemplates and their constraints, as `gator verify` does. Exits with 1 if a test fails.

    Parameters
    ----------
    paths
        Suite files, or folders of them. `FOLDER/...` takes in the folders below.
    run
        A regular expression for the names of tests or cases, or `TEST//CASE` with one for each.
    verbose
        Also list what passes and what is skipped.
    trace
        Print each step that Rego takes.
    cel
        With `=false`, a template that has both CEL and Rego runs its Rego.
    failure_policy
        What an error means in CEL that names no failurePolicy.
    """
    suites = [found for path in paths for found in find_suites(path)]
    languages = Languages(Engine(), cel, failure_policy)
    passed = asyncio.run(_run(Runner(languages, Selection(run), traces=trace), languages.rego, suites, verbose))
    print("PASS" if passed else "FAIL")
    sys.exit(0 if passed else 1)


async def _run(runner: Runner, engine: Engine, suites: list[tuple[str, Suite]], verbose: bool) -> bool:
    passed = True
    try:
        for path, suite in suites:
            result = await runner.run(path, suite)
            print(*map(harmless, suite_lines(result, verbose)), sep="\n", flush=True)
            passed &= not result.failed
    finally:
        await engine.close()
    return passed
