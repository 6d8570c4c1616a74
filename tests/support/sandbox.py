"""For tests of programs: the sandbox, a small root folder, image archives, and pods that run a script."""

import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from functools import cache
from pathlib import Path

import pytest

import kubesim

from .http import Api

PYTHON = [sys.executable, "-I", "-S", "-u", "-c"]
_TOOLS = ("sh", "cat", "id", "ls", "sleep", "stty", "uname")


def require_sandbox():
    """Without one the test is skipped, except in CI."""
    if why := _why_no_sandbox():
        (pytest.fail if os.environ.get("KUBESIM_NO_SKIPS") else pytest.skip)(why)


@cache
def _why_no_sandbox():
    try:
        kubesim.Cluster(programs={"any": "true"}, sandbox="on").close()
    except Exception as error:
        if "there is no sandbox" not in str(error):
            raise
        return str(error)
    return ""


def make_root(folder):
    """A shell and a few tools of this machine, with their libraries."""
    tools = {Path("/bin", name): shutil.which(name) for name in _TOOLS}
    linked = subprocess.run(["ldd", *tools.values()], capture_output=True, text=True).stdout
    for inside, source in (tools | {Path(path): path for path in re.findall(r"(/\S+) \(0x", linked)}).items():
        copy = folder / inside.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    (folder / "etc").mkdir()
    (folder / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\napp:x:1234:99::/home/app:/bin/sh\n")
    (folder / "var").mkdir()
    (folder / "var/run").symlink_to("/run")
    return folder


def link(target, kind=tarfile.SYMTYPE):
    return kind, str(target)


def tar_of(entries, folder=None, mode="w"):
    """Each entry is text, bytes or a `link`. They come after the files of `folder`."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        if folder:
            tar.add(folder, ".")
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (info.type, info.linkname), content = content, b""
            data = content.encode() if isinstance(content, str) else content
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def docker_archive(path, name, layers, **config):
    files = {f"{number}/layer.tar": layer for number, layer in enumerate(layers)}
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": list(files)}]
    listings = {"config.json": json.dumps({"config": config}), "manifest.json": json.dumps(manifest)}
    path.write_bytes(tar_of(files | listings))
    return path


def oci_layout(folder, name, layers, **config):
    (folder / "blobs/sha256").mkdir(parents=True)

    def blob(content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        digest = hashlib.sha256(data).hexdigest()
        (folder / "blobs/sha256" / digest).write_bytes(data)
        return {"digest": f"sha256:{digest}"}

    manifest = blob({"config": blob({"config": config}), "layers": list(map(blob, layers))})
    index = blob({"manifests": [{"digest": "sha256:absent", "platform": {"architecture": "unknown"}}, manifest]})
    named = index | {"annotations": {"io.containerd.image.name": name}}
    (folder / "index.json").write_text(json.dumps({"manifests": [named]}))
    return folder


def pod(name, image, *args, container=None, labels=None, **spec):
    containers = [{"name": "main", "image": image, "args": list(args), **(container or {})}, *spec.pop("others", ())]
    spec = {"restartPolicy": "Never", "containers": containers, **spec}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels or {}}, "spec": spec}


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return found


def logs(kube, name):
    with Api(kube.kubeconfig) as api:
        answer = api.get(f"/api/v1/namespaces/default/pods/{name}/log?container=main")
    return answer.body if answer.code == 200 else ""


def state(kube, name, wanted):
    """Waits until the first container is `waiting` for a fault, `running` or `terminated`."""

    def look():
        statuses = kube.get("pod", name)["status"].get("containerStatuses") or [{}]
        found = next((each for each in statuses if each.get("name") == "main"), {}).get("state", {}).get(wanted)
        return found if found and found.get("reason") != "ContainerCreating" else None

    return eventually(look)


def output(kube, manifest, exit_code=0):
    """What the pod's first container prints before it ends."""
    name = kube.create(manifest)["metadata"]["name"]
    ended = state(kube, name, "terminated")
    assert ended["exitCode"] == exit_code, (ended, logs(kube, name))
    return logs(kube, name)
