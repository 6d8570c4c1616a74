#!/usr/bin/env python3
"""Time programs beside the same ones run directly: what a container adds, and the docs' operator until it is Ready."""

import argparse
import itertools
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kubesim
from kubesim.server import certificates

from measuring import median_ms
from support.docs import files_of
from support.files import write_files
from support.sandbox import make_root, pod

KOPF = [sys.executable, "-m", "kopf", "run"]


def containers(count: int, folder: Path) -> None:
    """From the pod's creation until it has succeeded, so with the kubelet's work, the pod's network and its volumes."""
    direct = median_ms(count, lambda _: subprocess.run(["sh", "-c", ":"], check=True))
    print(f"`sh -c :` run directly: {direct:.1f} ms")
    programs = {"command": "sh -c", "root": {"root": make_root(folder / "root"), "entrypoint": ["sh", "-c"]}}
    for sandbox, image in (("off", "command"), ("on", "command"), ("on", "root")):
        with kubesim.Cluster(programs=programs, sandbox=sandbox) as kube:
            taken = median_ms(count, lambda number, kube=kube, image=image: run_pod(kube, f"pod-{number}", image))
        print(f"as a pod, from a {image}, sandbox {sandbox}: {taken:.1f} ms, which adds {taken - direct:.1f} ms")


def run_pod(kube: kubesim.Cluster, name: str, image: str) -> None:
    kube.create(pod(name, image, ":"))
    kube.wait_for("pod", name, "jsonpath={.status.phase}=Succeeded")


def operator(count: int, folder: Path) -> None:
    write_files(folder, files_of("docs/programs.md"))
    with kubesim.Cluster() as kube:
        own = median_ms(count, lambda _: start_alone(kube, folder))
    whole = sorted(install(folder) for _ in range(count))[count // 2]
    print(f"the operator alone, until it listens: {own:.0f} ms")
    print(f"from `kubesim run` until `helm install --wait` returns: {whole:.0f} ms, which adds {whole - own:.0f} ms")


def start_alone(kube: kubesim.Cluster, folder: Path) -> None:
    pair, port = certificates.new_authority(), free_port()
    source = (folder / "greeter.py").read_text()
    source = source.replace("/etc/tls", str(folder)).replace("0.0.0.0", "127.0.0.1").replace("9443", str(port))
    write_files(folder, {"alone.py": source, "tls.crt": pair.certificate_pem, "tls.key": pair.key_pem})
    command, env = [*KOPF, "-q", "--standalone", "-n", "default", "alone.py"], {"KUBECONFIG": str(kube.kubeconfig)}
    with subprocess.Popen(command, cwd=folder, env=os.environ | env) as process:
        for tries in itertools.count():
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None or tries > 10_000:
                process.kill()
                sys.exit("the operator did not start")
            time.sleep(0.005)
        process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def install(folder: Path) -> float:
    program = f"ghcr.io/acme/greeter={' '.join(KOPF)} greeter.py"
    script = "helm install greeter ./chart --wait >/dev/null && date +%s.%N"
    command = [sys.executable, "-m", "kubesim", "run", "--sandbox=on", "--program", program, "--", "sh", "-c", script]
    began = time.time()
    return 1000 * (float(subprocess.check_output(command, cwd=folder)) - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=30)
    parser.add_argument("--installs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        containers(options.pods, Path(folder))
        operator(options.installs, Path(folder))


if __name__ == "__main__":
    main()
