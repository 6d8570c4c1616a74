"""`kubesim serve`."""

import asyncio
import shlex

from ..server.loop import until_stopped
from .cluster_flags import ClusterFlags, running
from .console import tell


def serve(*, flags: ClusterFlags | None = None) -> None:
    """Run a cluster until Ctrl-C or SIGTERM, and print how to point kubectl at it."""
    until_stopped(_serve(flags or ClusterFlags()))


async def _serve(flags: ClusterFlags) -> None:
    async with running(flags) as (instance, kubeconfig):
        tell(f"kubesim is serving at {instance.url}")
        print(f"export KUBECONFIG={shlex.quote(str(kubeconfig))}", flush=True)
        await asyncio.Event().wait()
