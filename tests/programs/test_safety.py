"""Each promise of the docs' section on safety. Those about archives, the network and late links are tested apart."""

import json
import os
import socket
import sys
from functools import partial

import pytest

import kubesim

from support.http import Api
from support.programs import serving
from support.sandbox import PYTHON, eventually, logs, output, pod, require_sandbox, state

DAEMON = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
print("up")
time.sleep(600)
"""


@pytest.fixture(params=["on", "off"])
def sandbox(request):
    if request.param == "on":
        require_sandbox()
    return request.param


def test_only_what_was_named_runs_and_no_snapshot_or_data_file_names_it(tmp_path):
    marker, data = tmp_path / "ran", tmp_path / "data"
    manifest = pod(
        "a", "sh", f"echo > {marker}; sleep 600", container={"command": ["sh", "-c"]}, restartPolicy="Always"
    )
    with kubesim.Cluster(programs={"sh": "sh -c"}, sandbox="off", data=data) as kube:
        kube.create(manifest)
        eventually(marker.exists)
        snapshot = kube.snapshot()
    marker.unlink()
    for origin in ({"data": data}, {"snapshot": snapshot}):
        with kubesim.Cluster(programs={"other": "sh -c"}, sandbox="off", **origin) as kube:
            kube.create(manifest | {"metadata": {"name": "b", "annotations": {"kubesim/program": "sh -c"}}})
            kube.create(manifest | {"metadata": {"name": "c", "annotations": {"kubesim/outcome": "sh -c"}}})
            kube.wait_for("pod", "b", "condition=Ready")
            assert "no outcome" in state(kube, "c", "waiting")["message"]
            assert output(kube, pod("later", "other", "echo named")) == "named\n"
    assert not marker.exists()


def test_a_host_path_is_the_simulated_nodes(boxed, tmp_path):
    (tmp_path / "secret").write_text("host")
    volumes = [{"name": "host", "hostPath": {"path": str(tmp_path), "type": "DirectoryOrCreate"}}]
    options = {"container": {"volumeMounts": [{"name": "host", "mountPath": "/h"}]}, "volumes": volumes}
    assert output(boxed, pod("writer", "shell", "ls /h; echo node > /h/new", nodeName="node-0", **options)) == ""
    assert output(boxed, pod("reader", "shell", "cat /h/*", nodeName="node-0", **options)) == "node\n"
    assert os.listdir(tmp_path) == ["secret"]
    volumes[0]["hostPath"]["path"] = "/etc"
    assert output(boxed, pod("etc", "shell", "cat /h/hostname", nodeName="node-1", **options)) == "node-1\n"


def planting(name, target, *mounts):
    """A pod whose init container leaves a link, `out`, in the volume that the next container mounts."""
    whole = {"name": "work", "mountPath": "/kubesim-work"}
    plant = {"name": "plant", "image": "sh", "args": [f"ln -s {target} /kubesim-work/out"], "volumeMounts": [whole]}
    volumes = [{"name": "work", "emptyDir": {}}, {"name": "other", "emptyDir": {}}]
    container = {"volumeMounts": [whole, *mounts]}
    return pod(name, "shell", "ls /kubesim-work/out/", container=container, initContainers=[plant], volumes=volumes)


def test_a_sub_path_does_not_follow_a_link_out_of_its_volume(boxed, tmp_path):
    boxed.create(planting("sub-path", tmp_path, {"name": "work", "mountPath": "/sub", "subPath": "out/new"}))
    boxed.wait_for("pod", "sub-path", "condition=Initialized", timeout=60)
    assert "subPath" in eventually(lambda: state(boxed, "sub-path", "waiting").get("message"))
    assert not os.listdir(tmp_path)


SWAPPER = """
import ctypes, os, sys, time
os.chdir("/kubesim-work")
os.mkdir("part"), os.symlink(sys.argv[1], "link")
print("up")
while time.sleep(0.002) is None:
    ctypes.CDLL(None).renameat2(-100, b"part", -100, b"link", 2)
"""


def has_ended_or_failed(kube, name):
    states = str(kube.get("pod", name)["status"].get("containerStatuses"))
    return "exitCode" in states or "Error" in states


def test_a_sub_path_that_is_swapped_for_a_link_is_not_mounted(boxed, tmp_path):
    (tmp_path / "secret").touch()
    spec = {"nodeName": "node-0", "volumes": [{"name": "work", "hostPath": {"path": "/swapped"}}]}
    whole = {"name": "work", "mountPath": "/kubesim-work"}
    boxed.create(pod("swapper", "python", SWAPPER, str(tmp_path), container={"volumeMounts": [whole]}, **spec))
    eventually(lambda: logs(boxed, "swapper"))
    for name in (f"swapped-{number}" for number in range(20)):
        container = {"volumeMounts": [whole | {"subPath": "part"}]}
        boxed.create(pod(name, "shell", "ls /kubesim-work /proc/1/fd/*/", container=container, **spec))
        eventually(partial(has_ended_or_failed, boxed, name))
        assert "secret" not in logs(boxed, name)
        boxed.delete("pod", name)
    boxed.delete("pod", "swapper")


def test_a_mount_point_is_not_made_through_a_link_out_of_the_container(boxed, tmp_path):
    # While bubblewrap sets a container up, the host's files are at /oldroot.
    manifest = planting("nested", f"/oldroot{tmp_path}", {"name": "other", "mountPath": "/kubesim-work/out/new"})
    assert output(boxed, manifest) == "new\n"
    assert not os.listdir(tmp_path)


def test_a_mount_point_is_not_made_through_proc(boxed, tmp_path):
    container = {"volumeMounts": [{"name": "a", "mountPath": f"/proc/self/root/oldroot{tmp_path}/new"}]}
    boxed.create(pod("proc", "shell", container=container, volumes=[{"name": "a", "emptyDir": {}}]))
    assert "nothing can be made in /proc" in state(boxed, "proc", "terminated")["message"]
    assert not os.listdir(tmp_path)


def test_a_volume_item_stays_in_its_volume(boxed):
    volumes = [{"name": "a", "configMap": {"name": "a", "items": [{"key": "a", "path": "../a"}]}}]
    with pytest.raises(kubesim.ApiError, match=r"must not contain '\.\.'"):
        boxed.create(pod("item", "shell", volumes=volumes))


def test_a_variable_cannot_become_an_option_of_the_sandbox(boxed, tmp_path):
    (tmp_path / "secret").touch()
    container = {"env": [{"name": "A", "value": f"a\0--bind\0{tmp_path}\0/host"}]}
    boxed.create(pod("null", "shell", "ls /host", container=container))
    assert "null byte" in state(boxed, "null", "terminated")["message"]


def test_without_a_sandbox_the_server_must_be_on_loopback():
    with pytest.raises(Exception, match=r"without a sandbox is refused on 0\.0\.0\.0"):
        kubesim.Cluster(programs={"a": "true"}, sandbox="off", bind_address="0.0.0.0")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who listens")
def test_no_other_server_of_the_host_is_dialled_through_a_pod(sandbox):
    with (
        kubesim.Cluster(programs={"sh": "sh -c"}, sandbox=sandbox) as kube,
        socket.create_server(("127.0.0.1", 0)) as other,
        Api(kube.kubeconfig) as api,
    ):
        kube.create(pod("a", "sh", "sleep 600"))
        state(kube, "a", "running")
        assert api.get(f"/api/v1/namespaces/default/pods/a:{other.getsockname()[1]}/proxy/").code == 503
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_the_hosts_environment_is_not_passed_on(sandbox, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "1")
    with kubesim.Cluster(programs={"sh": "sh -c"}, sandbox=sandbox) as kube:
        script = "env; cat /proc/1/environ" if sandbox == "on" else "env"
        printed = output(kube, pod("a", "sh", script, container={"env": [{"name": "GIVEN", "value": "1"}]}))
    assert "GIVEN=1" in printed
    assert "HOST_SECRET" not in printed
    assert f"HOME={os.path.expanduser('~')}\n" not in printed


def processes_with(word):
    """Linux only."""
    found = []
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/cmdline") as file:
                found += [pid] if word in file.read() else []
        except (OSError, UnicodeError):
            continue
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_process_outlives_kubesim(sandbox, tmp_path, ending):
    (programs := tmp_path / "programs.json").write_text(json.dumps([{"image": "python", "entrypoint": PYTHON}]))
    word = f"{tmp_path}-daemon"
    with (
        serving(tmp_path, "--programs", programs, "--sandbox", sandbox) as (server, kubeconfig),
        Api(kubeconfig) as api,
    ):
        api.post("/api/v1/namespaces/default/pods", pod("a", "python", DAEMON, word)).ok()
        eventually(lambda: api.get("/api/v1/namespaces/default/pods/a/log").body.count("up") == 2)
        assert len(processes_with(word)) >= 2
        getattr(server, ending)()
        eventually(lambda: not processes_with(word))


def test_logs_are_bounded():
    script = "import sys; sys.stdout.write(('x' * 9999 + '\\n') * 3000 + 'end\\n')"
    with kubesim.Cluster(programs={"python": PYTHON}, sandbox="off") as kube:
        kube.create(pod("a", "python", script))
        state(kube, "a", "terminated")
        kept = logs(kube, "a")
    assert kept.endswith("x\nend\n")
    assert len(kept) <= 10 * 2**20
