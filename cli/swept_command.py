"""A command as the scenario of a sweep."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from ..fixture.clients.variables import environment_for
from ..server.instance import Instance
from ..server.loop import run_on_new_loop
from ..server.sweep.runs import Result
from ..server.sweep.trial import Trial
from .cluster_flags import ClusterFlags, running
from .console import CommandError, tell

_LAST_LINES = 8


class SweptCommand:
    def __init__(self, command: tuple[str, ...], flags: ClusterFlags, timeout: float | None, traces: Path) -> None:
        self._command, self._flags, self._timeout, self._traces = command, flags, timeout, traces
        self._clean_seconds = 0.0

    def run_clean(self, trial: Trial) -> None:
        began = time.monotonic()
        result = run_on_new_loop(self._run(trial, self._timeout, "clean"))
        self._clean_seconds = max(self._clean_seconds, time.monotonic() - began)
        if result.failure:
            raise CommandError(f"with no fault, {result.failure}")

    def run_struck(self, trial: Trial, number: int, total: int) -> Result:
        timeout = self._timeout or 30 + 10 * self._clean_seconds
        result = run_on_new_loop(self._run(trial, timeout, f"fault-{number}"))
        if sys.stderr.isatty():
            tell(f"{number}/{total} {'FAILED' if result.failure or trial.differences else 'ok'}: {trial.struck or ''}")
        return result

    async def _run(self, trial: Trial, timeout: float | None, title: str) -> Result:
        async with running(self._flags) as (instance, kubeconfig):
            trial.begin(instance)
            with tempfile.TemporaryDirectory(prefix="kubesim-", ignore_cleanup_errors=True) as folder:
                output = Path(folder, "output")
                child = self._start(environment_for(instance.url, kubeconfig, Path(folder, "cache")), output)
                try:
                    if not (failure := await _failure_of(child, timeout, output)):
                        await trial.finish()
                finally:
                    _end(child)
            is_traced = self._flags.trace and (failure or trial.differences)
            return Result(failure, self._write_trace(instance, title) if is_traced else None)

    def _start(self, environment: dict[str, str], output: Path) -> subprocess.Popen[bytes]:
        with output.open("wb") as file:
            try:
                return subprocess.Popen(
                    self._command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    start_new_session=True,
                )
            except OSError as error:
                raise CommandError(f"cannot run {self._command[0]}: {error.strerror}") from None

    def _write_trace(self, instance: Instance, title: str) -> Path:
        from ..server.trace import page, story

        path = self._traces / f"sweep-{title}.html"
        try:
            return page.write(path, story.tell(instance.routes.tracing.capture(), path.stem, failed=True))
        except OSError as error:
            raise CommandError(f"cannot write {path}: {error.strerror}") from None


async def _failure_of(child: subprocess.Popen[bytes], timeout: float | None, output: Path) -> str:
    try:
        code = await asyncio.wait_for(asyncio.to_thread(child.wait), timeout)
    except TimeoutError:
        how = f"did not end within {timeout:.3g} s"
    else:
        if code == 0:
            return ""
        how = f"exited with {code}"
    with output.open(errors="replace") as lines:
        last = "".join(deque(lines, _LAST_LINES))
    return f"the command {how}\n{textwrap.indent(last, '| ')}".rstrip()


def _end(child: subprocess.Popen[bytes]) -> None:
    """With what it has started: an operator that lived on would run beside the next one."""
    if sys.platform == "win32":
        child.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
