"""`kubesim serve`."""

import asyncio
import gc
import shlex
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from ..server.loop import new_loop
from .cluster_flags import ClusterFlags, running
from .console import tell

T = TypeVar("T")


def serve(*, flags: ClusterFlags | None = None) -> None:
    """Run a cluster until Ctrl-C or SIGTERM, and print how to point kubectl at it."""
    until_stopped(_serve(flags or ClusterFlags()))


async def _serve(flags: ClusterFlags) -> None:
    async with running(flags) as (instance, kubeconfig):
        tell(f"kubesim is serving at {instance.url}")
        print(f"export KUBECONFIG={shlex.quote(str(kubeconfig))}", flush=True)
        await asyncio.Event().wait()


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
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(work)
