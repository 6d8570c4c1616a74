"""What a probe or a hook does to a container: an exec, a request, a connection or a sleep.

The result comes by callback. An exec may sleep on the cluster's clock, so no task that settling waits for may await it.
"""

import asyncio
from collections.abc import Callable

from ...containers.runtime import ExecNotServed, Process, StartError, Stdio
from ...registry.gocompat.text import quote
from ...registry.gocompat.times import format_duration
from ...registry.meta.clock import Timer
from ...registry.meta.objects import Object
from .environment import expand
from .network_actions import Result, reach
from .run import Run

_MAX_OUTPUT = 10 * 1024


def is_real(run: Run, handler: Object) -> bool:
    """A script listens on no port, runs the commands that a rule serves, and sleeps only with `stops_after`."""
    if not run.scripted:
        return True
    if "exec" in handler:
        return run.may_exec(_command(run, handler))
    return "sleep" in handler and run.scripted.script.stops_after is not None


def _command(run: Run, handler: Object) -> list[str]:
    words: list[str] = handler["exec"].get("command", [])
    if "timeoutSeconds" not in handler:  # only a probe's command is expanded, and only from literal values
        return words
    literals = {variable["name"]: variable.get("value", "") for variable in run.spec.get("env", ())}
    return [expand(word, literals) for word in words]


class Action:
    def __init__(self, run: Run, handler: Object, report: Callable[[Result], None]) -> None:
        """`handler` is a probe or a hook. Unless it is cancelled, `report` is called once."""
        self._run, self._handler = run, handler
        self._report: Callable[[Result], None] | None = report
        self._timeout: int | None = handler.get("timeoutSeconds")
        self._timer: Timer | None = None
        self._process: Process | None = None
        self._output = b""
        if "sleep" in handler:
            self._finish_after(handler["sleep"].get("seconds", 0), Result("success"))
        else:
            run.pace.spawn(self._exec() if "exec" in handler else self._reach())

    def cancel(self) -> None:
        self._report = None
        if self._timer:
            self._timer.cancel()
        if self._process and not self._process.exited.done():
            self._process.kill()

    def _finish(self, result: Result) -> None:
        if report := self._report:
            self.cancel()
            report(result)

    def _finish_after(self, seconds: float, result: Result) -> None:
        self._timer = self._run.pace.clock.call_later(seconds, lambda: self._finish(result))

    async def _reach(self) -> None:
        self._finish(await reach(self._run.context, self._run.spec, self._handler, self._timeout))

    async def _exec(self) -> None:
        argv = _command(self._run, self._handler)
        try:
            self._process = await self._run.exec(argv, Stdio(self._collect, self._collect))
        except ExecNotServed:
            self._finish(Result("success"))
        except StartError as error:
            self._finish(Result("error", str(error)))
        else:
            self._await_exit(self._process, argv)

    def _await_exit(self, process: Process, argv: list[str]) -> None:
        process.exited.add_done_callback(self._exited)
        if not self._report:
            self.cancel()
        elif self._timeout:
            late = f"command timed out: {quote(' '.join(argv))} timed out after {format_duration(self._timeout)}"
            self._finish_after(self._timeout, Result("failure", late))

    async def _collect(self, data: bytes) -> None:
        self._output = (self._output + data)[:_MAX_OUTPUT]

    def _exited(self, exited: asyncio.Future[int]) -> None:
        if not exited.cancelled():
            self._finish(Result("failure" if exited.result() else "success", self._output.decode(errors="replace")))
