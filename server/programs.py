"""Gives a cluster the programs that its settings name. Nothing else can add one."""

import logging
import socket
from ipaddress import ip_address

from ..containers.images.archive import ArchiveError
from ..containers.programs.runtime import ProgramRuntime
from ..controllers.assembly import ControllerParts
from ..manifests.errors import ManifestError
from ..manifests.programs import named_program, programs_in
from ..registry.catalog.settings import SettingError
from .settings import ClusterSettings

_WITHOUT_SANDBOX = (
    "programs run without a sandbox, because %s. They have the host's files and ports, find their volumes under "
    "$KUBESIM_ROOT and the cluster through $KUBECONFIG, and no exec reaches them. `--sandbox off` silences this."
)

_logger = logging.getLogger("kubesim")


async def start_programs(settings: ClusterSettings, parts: ControllerParts, api_server: socket.socket) -> None:
    """Raises SettingError."""
    runtime = _runtime(settings)
    why_not = "the sandbox is off" if settings.sandbox == "off" else await _isolate(runtime)
    if why_not:
        _allow_without_sandbox(settings, why_not, api_server)
        runtime.expose()
    parts.cleanup.push_async_callback(runtime.close)
    parts.outcomes.programs = runtime
    if runtime.fabric:
        from ..controllers.pod_network.start import start_network

        parts.build(start_network, runtime.fabric, api_server)


def _runtime(settings: ClusterSettings) -> ProgramRuntime:
    try:
        programs = [program for file in settings.program_files for program in programs_in(file)]
        return ProgramRuntime([*programs, *(named_program(*pair) for pair in settings.programs.items())])
    except (ManifestError, ArchiveError) as error:
        raise SettingError(str(error)) from None


async def _isolate(runtime: ProgramRuntime) -> str:
    try:
        await runtime.isolate()
    except OSError as error:
        return str(error.strerror or error)
    return ""


def _allow_without_sandbox(settings: ClusterSettings, why: str, api_server: socket.socket) -> None:
    if settings.sandbox == "on":
        raise SettingError(f"there is no sandbox for programs: {why}")
    if not ip_address(api_server.getsockname()[0]).is_loopback:
        raise SettingError(
            f"a program without a sandbox is refused on {settings.bind_address}, since whoever may create pods steers "
            f"it: bind to a loopback address, or provide the sandbox ({why})"
        )
    if settings.sandbox == "auto":
        _logger.warning(_WITHOUT_SANDBOX, why)
