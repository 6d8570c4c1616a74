"""Every feature gate of a real server, with its stage and its default."""

import re
import subprocess
from pathlib import Path

_METRIC = re.compile(r'^kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} (\d)', re.MULTILINE)
_LOCKED = re.compile(r"cannot set feature gate (\w+) to")


def feature_gates(metrics: str, server: Path) -> dict[str, str]:
    """Such as `beta off` and `stable on locked`."""
    found = {name: (stage.lower() or "stable", on == "1") for name, stage, on in _METRIC.findall(metrics)}
    found = {name: facts for name, facts in found.items() if name not in ("AllAlpha", "AllBeta")}
    # Asked to turn every gate round, the server names those that are locked, and does not start.
    turned = ",".join(f"{name}={str(not on).lower()}" for name, (_, on) in found.items())
    refusal = subprocess.run([server, f"--feature-gates={turned}"], capture_output=True, text=True, timeout=60).stderr
    locked = set(_LOCKED.findall(refusal))
    return {
        name: f"{stage} {'on' if on else 'off'}{' locked' * (name in locked)}"
        for name, (stage, on) in sorted(found.items())
    }
