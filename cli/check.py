"""`kubesim check`: will these manifests deploy?"""

import gc
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from ..server.loop import run_on_new_loop
from .cluster_flags import ClusterFlags, running
from .console import CommandError, Namespace, Switch, fail, refuse_flags

if TYPE_CHECKING:
    from ..server.check.findings import Report


def check(
    *paths: Annotated[str, Parameter(allow_leading_hyphen=True, required=True)],
    output: Annotated[Literal["text", "json", "junit", "github"], Parameter(alias="-o")] = "text",
    strict: Switch = False,
    namespace: Namespace = "default",
    field_manager: str = "kubectl",
    force_conflicts: Switch = False,
    client_side: Switch = False,
    call_urls: Switch = False,
    flags: ClusterFlags | None = None,
) -> None:
    """Apply manifests to a new cluster, and report all that is refused, warned about, or would never come up.

    It exits with 1 if there is an error.

    Parameters
    ----------
    paths
        The manifests: files, folders, kustomizations, or `-` for standard input.
    output
        The format of the report.
    strict
        Exit with 1 for warnings too.
    namespace
        For the objects that name none. It is made if it is missing.
    field_manager
        Who applies the manifests, such as helm. This decides which fields of imported objects conflict.
    force_conflicts
        Take over the fields that others own.
    client_side
        Apply as kubectl does without --server-side.
    call_urls
        Call the webhooks and Providers that name a URL. Without it, only those mapped by --service or --program.
    """
    refuse_flags(*paths)
    flags = flags or ClusterFlags()
    if flags.data:
        fail("check would change the cluster in --data; give it a dump with --import", 2)
    if [*paths, *flags.load, *flags.imports].count("-") > 1:
        fail("standard input can be read only once", 2)

    async def run(flags: ClusterFlags) -> "Report":
        from ..manifests.gathering import gather
        from ..server.check.applier import Options
        from ..server.check.run import check

        if not (entries := gather(paths)):
            raise CommandError(f"{', '.join(paths)}: found no objects")
        settings = replace(flags.settings(), unmapped_webhooks=flags.unmapped_webhooks or "allow", dials_urls=call_urls)
        async with running(flags, settings, field_manager) as (instance, _):
            return await check(instance, entries, Options(namespace, field_manager, force_conflicts, client_side))

    _conclude(run_on_new_loop(run(flags)), output, strict)


def _conclude(report: "Report", output: str, strict: bool) -> None:
    from .reports import FORMATS, fails

    print(FORMATS[output](report, strict))
    gc.freeze()  # or the exit would spend its time on collecting the cluster
    sys.exit(int(any(fails(finding, strict) for finding in report.findings)))
