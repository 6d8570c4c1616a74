"""Containers that run nothing: a script says how each run goes. They need no sandbox, file or thread."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from .runtime import ContainerConfig, ExecNotServed, Process, Stdio

OUTCOMES = ("Running", "NotReady", "Succeeded", "Failed", "CrashLoopBackOff", "ImagePullBackOff", "OOMKilled")
KILLED, TERMINATED = 137, 143
_EXIT_CODES = {"Succeeded": 0, "Failed": 1, "CrashLoopBackOff": 1, "OOMKilled": KILLED}


class Cancellable(Protocol):
    def cancel(self) -> object: ...


CallLater = Callable[[float, Callable[[], object]], Cancellable]


def explain_unknown(outcome: str) -> str:
    return f"there is no outcome {outcome!r}: choose from {', '.join(OUTCOMES)}"


@dataclass(frozen=True)
class Script:
    outcome: str  # an annotation may say anything, so this is one of OUTCOMES only after `check`
    exit_code: int | None = None
    after: float | None = None
    logs: str = ""
    stops_after: float | None = None
    message: str = ""

    @property
    def ends(self) -> bool:
        return self.outcome in _EXIT_CODES

    def check(self) -> None:
        """Raises ValueError."""
        if self.outcome not in OUTCOMES:
            raise ValueError(explain_unknown(self.outcome))
        _check_exit_code(self.exit_code or 0)
        for name, seconds in (("after", self.after), ("stops_after", self.stops_after)):
            if seconds is not None and not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
                raise ValueError(f"{name} must be a number of seconds, from 0 up, and not {seconds!r}")
        if self.after is not None and not self.ends:
            raise ValueError(f"after says when a container ends, which it does not with the outcome {self.outcome}")
        _check_text(logs=self.logs, message=self.message)


def _check_exit_code(code: object) -> None:
    if not isinstance(code, int) or not 0 <= code <= 255:
        raise ValueError(f"exit_code must be from 0 to 255, and not {code!r}")


def _check_text(**texts: object) -> None:
    for name, text in texts.items():
        if not isinstance(text, str):
            raise ValueError(f"{name} must be text, and not {type(text).__name__}")
        text.encode()  # a lone surrogate raises a ValueError


class _Instant:
    """A process that no signal reaches."""

    def __init__(self) -> None:
        self.exited: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def terminate(self) -> None:
        pass

    def kill(self) -> None:
        pass

    def resize(self, width: int, height: int) -> None:
        pass


class ScriptedContainer(_Instant):
    def __init__(self, script: Script, call_later: CallLater, stop_code: int, age: float = 0) -> None:
        """`stop_code` is what it exits with when it is told to stop. It has run for `age` seconds already."""
        super().__init__()
        self.was_signalled = False
        self._call_later = call_later
        self._stop_code = stop_code
        self._ending: Cancellable | None = None
        self._stopping: Cancellable | None = None
        self.follow(script, age)

    def follow(self, script: Script, age: float = 0) -> None:
        """From now on, instead of the script that it had."""
        self.script = script
        if self._ending:
            self._ending.cancel()
        if script.ends:
            code = _EXIT_CODES[script.outcome] if script.exit_code is None else script.exit_code
            self._ending = self._exit_after((script.after or 0) - age, code, signalled=False)

    @property
    def is_ready(self) -> bool:
        """One that ends at once never is, or a rollout would take it for available."""
        return self.script.outcome != "NotReady" and not self.exited.done()

    def terminate(self) -> None:
        script = self.script
        code = self._stop_code if script.ends or script.exit_code is None else script.exit_code
        self._stopping = self._exit_after(script.stops_after or 0, code, signalled=True)

    def kill(self) -> None:
        self._exit(KILLED, signalled=True)

    async def exec(self, argv: Sequence[str], stdio: Stdio) -> Process:
        raise ExecNotServed

    def _exit_after(self, seconds: float, code: int, *, signalled: bool) -> Cancellable | None:
        if seconds > 0:
            return self._call_later(seconds, partial(self._exit, code, signalled=signalled))
        self._exit(code, signalled=signalled)
        return None

    def _exit(self, code: int, *, signalled: bool) -> None:
        for timer in filter(None, (self._ending, self._stopping)):
            timer.cancel()
        if not self.exited.done():
            self.was_signalled = signalled
            self.exited.set_result(code)


@dataclass(frozen=True)
class FixedAnswer:
    """An `ExecHandler` that says the same whatever it is asked."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0

    def __post_init__(self) -> None:
        _check_exit_code(self.exit_code)
        _check_text(stdout=self.stdout, stderr=self.stderr)

    async def __call__(self, config: ContainerConfig, argv: Sequence[str], stdio: Stdio) -> Process:
        return _Answering(self, stdio)


class _Answering(_Instant):
    """The answer is written by a task, since a writer may wait until the caller has the process."""

    def __init__(self, answer: FixedAnswer, stdio: Stdio) -> None:
        super().__init__()
        self._writing = asyncio.create_task(self._write(answer, stdio))

    async def _write(self, answer: FixedAnswer, stdio: Stdio) -> None:
        code = KILLED
        try:
            for write, text in (
                (stdio.stdout, answer.stdout),
                (stdio.stdout if stdio.tty else stdio.stderr, answer.stderr),
            ):
                if text:
                    await write(text.encode())
            code = answer.exit_code
        finally:
            if not self.exited.done():
                self.exited.set_result(code)

    def kill(self) -> None:
        self._writing.cancel()
        if not self.exited.done():
            self.exited.set_result(KILLED)
