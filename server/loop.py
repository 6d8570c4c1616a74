"""The event loop that a cluster runs on."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

from .collector import collect_rarely, import_for_good

T = TypeVar("T")


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Run `work` on a loop of its own. Ctrl-C and SIGTERM cancel it, which lets it clean up."""

    async def supervise() -> None:
        task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: task.cancelling() or loop.call_soon_threadsafe(task.cancel))
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    run_on_new_loop(supervise())


def run_on_new_loop(work: Coroutine[Any, Any, T]) -> T:
    collect_rarely()
    import_for_good(f"{__package__}.instance")
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(work)
