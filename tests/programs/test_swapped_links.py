"""A link that appears in a volume after its paths were checked has nothing made on the host."""

import shutil
import subprocess
from pathlib import PurePosixPath

import pytest

from kubesim.containers.programs.layout import Layout
from kubesim.controllers.kubelet.volumes.folders import make_folder

from support.sandbox import eventually, logs, output, pod, state

VOLUMES = [{"name": "work", "emptyDir": {}}, {"name": "other", "emptyDir": {}}]
WORK = {"name": "work", "mountPath": "/work"}
NESTED = {
    "mount": {"volumeMounts": [WORK, {"name": "other", "mountPath": "/work/out/new"}]},
    "file": {"volumeMounts": [WORK], "terminationMessagePath": "/work/out/new"},
    "folder": {"volumeMounts": [WORK], "workingDir": "/work/out/new"},
}


@pytest.mark.parametrize("kind", NESTED)
def test_the_sandbox_makes_nothing_through_a_late_link(boxed, tmp_path, monkeypatch, kind):
    options = Layout.options

    def then_link(layout, *arguments):
        yield from options(layout, *arguments)
        # While bubblewrap sets a container up, the host's files are at /oldroot.
        (layout._view.mounts[PurePosixPath("/work")].source / "out").symlink_to(f"/oldroot{tmp_path}")

    monkeypatch.setattr(Layout, "options", then_link)
    boxed.create(pod(kind, "shell", container=NESTED[kind], volumes=VOLUMES))
    ended = state(boxed, kind, "terminated")
    assert not list(tmp_path.iterdir())
    assert "Read-only file system" in ended["message"]


@pytest.mark.parametrize("image", ["shell", "sh"])
@pytest.mark.parametrize("shared", [False, True])
def test_a_nested_mount_can_be_written(boxed, image, shared):
    script = "echo a > /work/out/new/a; cat /work/out/new/a"
    spec = {"container": NESTED["mount"], "volumes": VOLUMES, "shareProcessNamespace": shared}
    assert output(boxed, pod(f"{image}-{shared:d}", image, script, **spec)) == "a\n"


@pytest.mark.skipif(not shutil.which("kubectl"), reason="it needs kubectl")
@pytest.mark.parametrize("shared", [False, True])
def test_exec_finds_a_container_with_a_nested_mount(boxed, shared):
    name, spec = f"exec-{shared:d}", {"container": NESTED["mount"], "volumes": VOLUMES, "shareProcessNamespace": shared}
    boxed.create(pod(name, "shell", "echo up; until [ -e /work/end ]; do sleep 0.05; done; exit 7", **spec))
    eventually(lambda: logs(boxed, name))
    state(boxed, name, "running")
    kubectl = ["kubectl", "--kubeconfig", boxed.kubeconfig]
    subprocess.run([*kubectl, "exec", name, "--", "sh", "-c", "echo > /work/end"], check=False)
    assert state(boxed, name, "terminated")["exitCode"] == 7


def test_the_kubelet_makes_no_folder_through_a_late_link(tmp_path):
    (host := tmp_path / "host").mkdir()
    (tmp_path / "out").symlink_to(host)
    with pytest.raises(NotADirectoryError):
        make_folder(tmp_path / "out" / "new", 0o755)
    assert not list(host.iterdir())
