"""`kubesim sweep`."""

import json
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..manifests.errors import ManifestError
from ..registry.catalog.settings import SettingError
from ..registry.meta.errors import ApiError
from ..server.sweep.options import SweepOptions
from ..server.sweep.runs import NothingToSweep
from ..server.sweep.runs import sweep as run_sweep
from .cluster_flags import ClusterFlags
from .console import CommandError, Repeated, fail, refuse_flags
from .fault import Match
from .swept_command import SweptCommand

_NO_SWEEP = 2  # since 1 is for a finding


def sweep(
    *command: Annotated[str, Parameter(allow_leading_hyphen=True)],
    match: Match | None = None,
    limit: int | None = None,
    seed: int = 0,
    only: str | None = None,
    ignore: Repeated = (),
    patience: float = 5,
    timeout: float | None = None,
    trace_dir: Path = Path("kubesim-traces"),
    flags: ClusterFlags | None = None,
) -> None:
    """Run a command on a new cluster for each fault that could strike its requests, and exit with 1 on a finding.

    Parameters
    ----------
    command
        What to run with KUBECONFIG set, after `--`.
    limit
        Try only this many of the faults.
    seed
        Which ones --limit chooses.
    only
        Try only this fault, as a finding gives it.
    ignore
        Do not compare this resource, or this field, as in widgets:status.attempts. May be repeated.
    patience
        The seconds that the cluster gets to reach the clean run's state, once the command has ended.
    timeout
        The seconds after which a run has failed. With a fault, the default is 30 more than ten clean runs take.
    trace_dir
        Where --trace writes the trace of each finding.
    """
    flags = flags or ClusterFlags()
    _check(command, flags, timeout)
    chosen = {"limit": limit, "seed": seed, "ignore": ignore, "patience": patience}
    options = _options((match or Match()).arguments() | chosen, only)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the command is ended too
    try:
        report = run_sweep(SweptCommand(command, flags, timeout, trace_dir), options)
    except (ApiError, CommandError, ManifestError, NothingToSweep, SettingError) as error:
        fail(str(error), _NO_SWEEP)
    print(report.text(lambda fault: f"--only {shlex.quote(json.dumps(fault))}"))
    sys.exit(1 if report.findings else 0)


def _check(command: tuple[str, ...], flags: ClusterFlags, timeout: float | None) -> None:
    if not command:
        fail("name a command to run, as in: kubesim sweep -- ./e2e.sh", _NO_SWEEP)
    refuse_flags(command[0])
    if flags.data:
        fail("each run of a sweep needs a fresh cluster, so it takes no --data", _NO_SWEEP)
    if timeout is not None and not timeout > 0:
        fail("--timeout must be more than 0", _NO_SWEEP)


def _options(given: dict[str, object], only: str | None) -> SweepOptions:
    try:
        return SweepOptions.checked(given | {"only": None if only is None else json.loads(only)})
    except json.JSONDecodeError as error:
        fail(f"--only is not JSON: {error}", _NO_SWEEP)
    except ValueError as error:
        fail(str(error), _NO_SWEEP)
