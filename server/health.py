"""The version, and the health checks. A process that answers at all is healthy."""

import platform
import sys

from ..registry.gocompat.text import quote
from ..registry.versions.features import Features
from ..registry.versions.releases import RELEASES
from .responses import object_response, text_response
from .transport.messages import HttpRequest, Response

HEALTH_PATHS = ("healthz", "livez", "readyz")
# What is done before the port opens, under the names that tools wait for.
_STARTUP = (
    "poststarthook/crd-informer-synced",
    "poststarthook/start-system-namespaces-controller",
    "poststarthook/rbac/bootstrap-roles",
    "poststarthook/scheduling/bootstrap-system-priority-classes",
    "poststarthook/bootstrap-controller",
    "autoregister-completion",
)
_LIVE = ("ping", "log", "etcd", *_STARTUP)
_READY = ("ping", "log", "etcd", "etcd-readiness", "informer-sync", *_STARTUP, "shutdown")


def version(features: Features) -> Response:
    return object_response(
        {
            "major": "1",
            "minor": str(features.minor),
            "emulationMajor": "1",
            "emulationMinor": str(features.minor),
            "minCompatibilityMajor": "1",
            "minCompatibilityMinor": str(features.minor - 1),
            "gitVersion": f"v{RELEASES[features.version]}+kubesim",
            "gitCommit": "",
            "gitTreeState": "",
            "buildDate": "",
            "goVersion": "",
            "compiler": f"python{platform.python_version()}",
            "platform": f"{sys.platform}/{platform.machine()}",
        }
    )


def health(http: HttpRequest, probe: str) -> Response | None:
    checks = _READY if probe == "readyz" else _LIVE
    if http.path != f"/{probe}":
        return text_response("ok") if http.path.removeprefix(f"/{probe}/") in checks else None
    if "verbose" not in http.query:
        return text_response("ok")
    excluded = http.query.getall("exclude", [])
    lines = [f"[+]{check} {'excluded: ' if check in excluded else ''}ok" for check in checks]
    if unknown := sorted(set(excluded) - set(checks)):
        lines.append(f"warn: some health checks cannot be excluded: no matches for {','.join(map(quote, unknown))}")
    return text_response("\n".join([*lines, f"{probe} check passed\n"]))
