"""Starts either server for the scripts that compare them, and gives those the tests' scenarios and support code."""

import contextlib
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from parity.client import Api, Server
from parity.kubelet import kubelet
from reference import DEFAULT_VERSION, SERVICE_RANGE, Programs, Running, find_program, reference

Get = Callable[[str], Any]


def server_at(kubeconfig: Path) -> Server:
    return Server(kubeconfig, find_program)


@contextlib.contextmanager
def real_cluster(controllers: bool, **choices: str) -> Iterator[Running]:
    with reference(controllers, **choices) as running, contextlib.ExitStack() as stack:
        if controllers:
            stack.enter_context(kubelet(server_at(running.kubeconfig)))
        yield running


@contextlib.contextmanager
def real_documents(**choices: str) -> Iterator[Get]:
    """A function that reads a path from a fresh real server."""
    with reference(**choices) as running:
        api = Api(server_at(running.kubeconfig), "")
        yield lambda path: api.get(path).body


@contextlib.contextmanager
def kubesim(*flags: str) -> Iterator[Running]:
    """`kubesim serve`, whose kubeconfig appears once it is ready."""
    with tempfile.TemporaryDirectory() as folder:
        kubeconfig = Path(folder, "kubeconfig")
        serve = ["serve", "--kubeconfig", str(kubeconfig), "--service-cluster-ip-range", SERVICE_RANGE, *flags]
        began = time.monotonic()
        with subprocess.Popen([sys.executable, "-m", "kubesim", *serve], stdout=subprocess.DEVNULL) as process:
            try:
                while not kubeconfig.exists():
                    if process.poll() is not None or time.monotonic() > began + 60:
                        sys.exit("kubesim serve did not become ready")
                    time.sleep(0.005)
                yield Running(kubeconfig, [process.pid], time.monotonic() - began)
            finally:
                process.terminate()


@contextlib.contextmanager
def kubesim_under_real_controllers(version: str = DEFAULT_VERSION) -> Iterator[Running]:
    flags = "--controllers=none", "--enable-admission-plugins=ServiceAccount", f"--kubernetes-version={version}"
    with kubesim(*flags) as running, Programs(version) as programs:
        server, authority = server_at(running.kubeconfig), programs.work / "ca.crt"
        authority.write_text(ssl.DER_cert_to_PEM_cert(server.tls.get_ca_certs(binary_form=True)[0]))
        programs.start_controllers(running.kubeconfig, authority)
        with kubelet(server):
            yield running
