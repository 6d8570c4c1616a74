"""Other programs that tests run: kubesim's own command, and real clients."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

KUBESIM = [sys.executable, "-m", "kubesim"]


def require(program):
    """The path of kubectl, helm or the like. Where it is missing the test is skipped, except in CI."""
    path = shutil.which(program)
    if path is None:
        if os.environ.get("KUBESIM_NO_SKIPS"):
            pytest.fail(f"{program} is not on PATH")
        pytest.skip(f"{program} is not on PATH")
    return path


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
