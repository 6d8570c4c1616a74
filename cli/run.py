"""`kubesim run`."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..fixture.clients.variables import environment_for
from ..server.loop import run_on_new_loop
from .cluster_flags import ClusterFlags, running
from .console import fail, refuse_flags, tell

_NOT_FOUND, _NOT_RUNNABLE = 127, 126  # as a shell has them
_MOST_NAMED = 20


def run(*command: Annotated[str, Parameter(allow_leading_hyphen=True)], flags: ClusterFlags | None = None) -> None:
    """Start a cluster, run a command against it, stop it, and exit with the command's code.

    Parameters
    ----------
    command
        What to run with KUBECONFIG set, after `--`.
    """
    if not command:
        fail("name a command to run, as in: kubesim run -- kubectl get namespaces", 2)
    refuse_flags(command[0])
    with tempfile.TemporaryDirectory(prefix="kubesim-") as cache:
        code = run_on_new_loop(_run(command, flags or ClusterFlags(), Path(cache)))
    sys.exit(code if code >= 0 else 128 - code)


async def _run(command: tuple[str, ...], flags: ClusterFlags, cache: Path) -> int:
    async with running(flags) as (instance, kubeconfig):
        try:
            child = subprocess.Popen(command, env=environment_for(instance.url, kubeconfig, cache))
        except OSError as error:
            tell(f"error: cannot run {command[0]}: {error.strerror}")
            return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
        signal.signal(signal.SIGTERM, lambda number, _: child.send_signal(number))
        # A terminal sends Ctrl-C to the child too.
        signal.signal(signal.SIGINT, lambda number, _: None if os.isatty(0) else child.send_signal(number))
        code = await asyncio.to_thread(child.wait)
    if unrun := instance.controllers.parts.outcomes.ended_by_default:
        _tell_of_unrun(sorted({*unrun}))
    return code


def _tell_of_unrun(pods: list[str]) -> None:
    """A `helm test` passes on such a pod, which proves nothing."""
    more = f" and {len(pods) - _MOST_NAMED} more" if len(pods) > _MOST_NAMED else ""
    tell(f"warning: these pods ran nothing, and ended as Succeeded by default: {', '.join(pods[:_MOST_NAMED])}{more}")
    tell("Run them with --program, or say how they end with `kubesim outcome` or --default-outcome.")
