"""The event loop that a cluster runs on."""

import asyncio
import gc
import importlib
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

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
    # Requests make many short-lived containers and next to no cycles, so the collector can look far less often.
    gc.set_threshold(50_000, 20, 100)
    _import_server()
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(work)


def _import_server() -> None:
    """Modules stay for good, so the collector need not look at them, now or later."""
    gc.disable()
    try:
        importlib.import_module(f"{__package__}.instance")
        gc.freeze()
    finally:
        gc.enable()
