"""The version, and the health checks. A process that answers at all is healthy."""

import platform
import sys

from aiohttp import web

from .responses import object_response, text_response

HEALTH_PATHS = ("healthz", "livez", "readyz")
_CHECKS = ("ping", "log", "etcd")


def version() -> web.Response:
    return object_response(
        {
            "major": "1",
            "minor": "34",
            "emulationMajor": "1",
            "emulationMinor": "34",
            "minCompatibilityMajor": "1",
            "minCompatibilityMinor": "33",
            "gitVersion": "v1.34.3+kubesim",
            "gitCommit": "",
            "gitTreeState": "",
            "buildDate": "",
            "goVersion": "",
            "compiler": f"python{platform.python_version()}",
            "platform": f"{sys.platform}/{platform.machine()}",
        }
    )


def health(http: web.BaseRequest, steps: list[str]) -> web.Response | None:
    if len(steps) > 1:
        return text_response("ok") if "/".join(steps[1:]) in _CHECKS else None
    if "verbose" not in http.query:
        return text_response("ok")
    return text_response("".join(f"[+]{check} ok\n" for check in _CHECKS) + f"{steps[0]} check passed\n")
