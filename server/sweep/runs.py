"""The sweep itself: two clean runs, one more for each fault, and the report."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from ...registry.meta.objects import Object
from ...registry.meta.terminal import harmless
from .comparison import Baseline
from .options import SweepOptions
from .plan import Planned, plan, sample
from .trial import Trial

_MOST_DIFFERENCES = 10


class NothingToSweep(Exception):
    """A sweep of no request would pass without testing."""


class Result(NamedTuple):
    failure: str = ""  # how the scenario itself failed
    trace: Path | None = None


class Scenario(Protocol):
    """Each method runs it on a fresh cluster, between the trial's `begin` and, if it passes, its `finish`."""

    def run_clean(self, trial: Trial) -> None:
        """Raises if the scenario fails."""

    def run_struck(self, trial: Trial, number: int, total: int) -> Result: ...


class Finding(NamedTuple):
    title: str
    trial: Trial
    result: Result

    def details(self, repeat: Callable[[Object], str]) -> Iterator[str]:
        differences = self.trial.differences
        yield from differences[:_MOST_DIFFERENCES]
        if len(differences) > _MOST_DIFFERENCES:
            yield f"and {len(differences) - _MOST_DIFFERENCES} more differences"
        if self.result.failure:
            yield self.result.failure
        yield f"repeat: {repeat(self.trial.fault or {})}"
        if self.result.trace:
            yield f"trace: {self.result.trace}"

    @property
    def headline(self) -> str:
        if self.trial.struck is None:
            return f"{self.title} whose request never came, so the run may fail by chance"
        return f"{self.title} at {self.trial.struck.summary}"


@dataclass
class Report:
    possible: int
    tried: int = 0
    missed: int = 0  # runs in which the request did not come
    findings: list[Finding] = field(default_factory=list)

    def text(self, repeat: Callable[[Object], str]) -> str:
        """`repeat` words a fault for the user to copy."""
        count = len(self.findings)
        missed = f", of which {self.missed} met no request" if self.missed else ""
        parts = [f"{count or 'no'} finding{'s' * (count > 1)} in {self.tried} of {self.possible} faults{missed}"]
        for number, finding in enumerate(self.findings, 1):
            details = textwrap.indent("\n".join(finding.details(repeat)), "   ")
            parts.append(f"{number}. {finding.headline}\n{details}")
        return harmless("\n\n".join(parts))


def sweep(scenario: Scenario, options: SweepOptions) -> Report:
    """Raises NothingToSweep, and what a clean run raises."""
    first, second = Trial(options), Trial(options)
    scenario.run_clean(first)
    scenario.run_clean(second)
    possible = [Planned("the fault", options.only)] if options.only else list(plan(first.sightings, second.sightings))
    if not possible:
        why = first.mismatch or f"outside clients made {len(first.sightings)} requests, and none matches"
        raise NothingToSweep(f"there is nothing to sweep: {why}")
    baseline = Baseline(first.state, second.state, options.ignore)
    chosen, report = sample(possible, options.limit, options.seed), Report(len(possible))
    for title, fault in chosen:
        trial = Trial(options, fault, baseline)
        report.tried += 1
        result = scenario.run_struck(trial, report.tried, len(chosen))
        report.missed += trial.struck is None
        if result.failure or trial.differences:
            report.findings.append(Finding(title, trial, result))
    if report.missed == report.tried and not report.findings:
        raise NothingToSweep("there is nothing to sweep: no fault met its request")
    return report
