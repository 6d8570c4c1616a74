"""Other programs that tests run: kubesim's own command, and real clients."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache

import pytest

KUBESIM = [sys.executable, "-m", "kubesim"]


# What tests expect of these programs changes between their releases.
_VERSIONS = {
    "kubectl": ("v1.34.", "--client"),
    "helm": ("v4.", "--short"),
    "kustomize": ("v5.8.",),
    "opa": ("Version: 1.",),
}


def require(program):
    """The path of kubectl, helm, kustomize or opa. Without the right version the test is skipped, except in CI."""
    path = _find(program)
    if path is None:
        stop = pytest.fail if os.environ.get("KUBESIM_NO_SKIPS") else pytest.skip
        stop(f"{program} {_VERSIONS[program][0]}x is not on PATH")
    return path


@cache
def _find(program):
    path, (wanted, *flags) = shutil.which(program), _VERSIONS[program]
    shown = path and subprocess.run([path, "version", *flags], text=True, capture_output=True, timeout=60).stdout
    return path if shown and wanted in shown else None


def kubesim(*arguments, stdin="", **options):
    return subprocess.run(
        [*KUBESIM, *map(str, arguments)], input=stdin, text=True, capture_output=True, timeout=120, **options
    )


@contextmanager
def serving(folder, *flags, **options):
    """Run `kubesim serve`, and yield the process and its kubeconfig once it is ready."""
    kubeconfig = folder / "kubeconfig"
    kubeconfig.unlink(missing_ok=True)
    command = [*KUBESIM, "serve", "--kubeconfig", str(kubeconfig), *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            deadline = time.monotonic() + 60
            while not kubeconfig.exists():
                assert process.poll() is None, process.stderr.read()
                assert time.monotonic() < deadline, "the server did not become ready"
                time.sleep(0.01)
            yield process, kubeconfig
        finally:
            process.kill()
