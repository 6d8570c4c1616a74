"""What a container sees in the sandbox."""

import os
import subprocess
import termios

import pytest

from support.programs import require
from support.sandbox import eventually, logs, output, pod, state


def kubectl(kube, *arguments, **options):
    command = [require("kubectl"), "--kubeconfig", kube.kubeconfig, *arguments]
    return subprocess.run(command, text=True, timeout=60, **{"capture_output": True} | options)


def test_command_and_args_replace_the_entrypoint_and_cmd(boxed):
    assert output(boxed, pod("usual", "shell:1")) == "usual\n"
    assert output(boxed, pod("args", "docker.io/library/shell", "echo given; exit 3"), exit_code=3) == "given\n"
    assert output(boxed, pod("command", "shell", "-n", container={"command": ["uname"]})) == "command\n"


def test_a_command_also_stands_for_the_containers_command(boxed):
    assert output(boxed, pod("manager", "sh", "pwd", container={"command": ["/manager"]})) == f"{os.getcwd()}\n"


@pytest.mark.parametrize("image", ["shell", "sh"])
def test_volumes_are_at_their_paths_and_keep_to_read_only(boxed, image):
    boxed.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "conf"}, "data": {"a": "1\n"}})
    volumes = [{"name": "conf", "configMap": {"name": "conf"}}, {"name": "work", "emptyDir": {}}]
    mounts = [{"name": "conf", "mountPath": "/usr/share/x/conf"}, {"name": "work", "mountPath": "/usr/share/x/conf/w"}]
    script = "cd /usr/share/x/conf; cat a /var/run/secrets/*/*/namespace; echo > w/f && ! (echo > b) 2>/dev/null"
    manifest = pod(f"volumes-{image}", image, script, container={"volumeMounts": mounts}, volumes=volumes)
    assert output(boxed, manifest) == "1\ndefault"


def test_writes_are_thrown_away(boxed, root, tmp_path):
    (tmp_path / "file").write_text("host")
    assert output(boxed, pod("host", "sh", f"cd {tmp_path}; cat file; echo pod > file; cat file")) == "hostpod\n"
    assert output(boxed, pod("own", "shell", "echo pod > /etc/new; cat /etc/new")) == "pod\n"
    assert (tmp_path / "file").read_text() == "host"
    assert sorted(os.listdir(root / "etc")) == ["passwd"]


@pytest.mark.parametrize("image", ["shell", "sh"])
def test_a_read_only_root(boxed, image):
    container = {"securityContext": {"readOnlyRootFilesystem": True}}
    printed = output(boxed, pod(f"sealed-{image}", image, "echo > /a; echo > /tmp/a; :", container=container))
    assert printed.count("Read-only file system") == 2


@pytest.mark.parametrize(
    ("security", "expected"),
    [({}, "0 0 /root"), ({"runAsUser": 1234}, "1234 99 /home/app"), ({"runAsUser": 7, "runAsGroup": 8}, "7 8 /")],
)
def test_the_user_and_the_group(boxed, security, expected):
    manifest = pod(f"user-{len(security)}", "shell", "echo `id -u` `id -g` $HOME", securityContext=security)
    assert output(boxed, manifest).strip() == expected


def test_the_pods_names_and_resolver(boxed):
    aliases, dns = [{"ip": "192.0.2.1", "hostnames": ["a", "b"]}], {"nameservers": ["192.0.2.2"], "searches": ["x.y"]}
    spec = {"hostname": "mine", "hostAliases": aliases, "dnsPolicy": "None", "dnsConfig": dns}
    printed = output(boxed, pod("names", "shell", "uname -n; cat /etc/hosts /etc/resolv.conf", **spec)).splitlines()
    assert printed[:2] == ["mine", "# Kubernetes-managed hosts file."]
    assert f"{boxed.get('pod', 'names')['status']['podIP']}\tmine" in printed
    assert printed[-3:] == ["192.0.2.1\ta\tb", "search x.y", "nameserver 192.0.2.2"]


def test_a_sysctl_is_the_pods_own(boxed):
    security = {"sysctls": [{"name": "net.ipv4.ip_local_port_range", "value": "40000 40100"}]}
    manifest = pod("sysctl", "shell", "cat /proc/sys/net/ipv4/ip_local_port_range", securityContext=security)
    assert output(boxed, manifest).split() == ["40000", "40100"]


def test_a_container_inherits_no_descriptor(boxed):
    assert output(boxed, pod("descriptors", "shell", "ls /proc/1/fd; :")).split() == ["0", "1", "2"]


def test_a_missing_executable_is_a_start_error(boxed):
    boxed.create(pod("missing", "shell", container={"command": ["absent"]}))
    ended = state(boxed, "missing", "terminated")
    assert (ended["reason"], ended["exitCode"]) == ("StartError", 128)
    assert 'exec: "absent": executable file not found in $PATH' in ended["message"]


def test_a_mount_that_cannot_be_made_is_a_start_error(boxed):
    container = {"volumeMounts": [{"name": "work", "mountPath": "/etc/passwd"}]}
    boxed.create(pod("unmountable", "shell", container=container, volumes=[{"name": "work", "emptyDir": {}}]))
    assert "/etc/passwd" in state(boxed, "unmountable", "terminated")["message"]


@pytest.mark.parametrize("image", ["shell", "sh"])
def test_a_deleted_pod_is_told_to_stop(boxed, image):
    name = f"stopping-{image}"
    manifest = pod(name, image, "trap 'exit 5' TERM; echo up; sleep 600 & wait", terminationGracePeriodSeconds=600)
    manifest["metadata"]["finalizers"] = ["example.com/keep"]
    boxed.create(manifest)
    eventually(lambda: logs(boxed, name))
    boxed.delete("pod", name)
    assert state(boxed, name, "terminated")["exitCode"] == 5


def test_a_program_that_crashes_is_restarted_with_its_volumes(boxed):
    container = {"volumeMounts": [{"name": "work", "mountPath": "/work"}]}
    spec = {"restartPolicy": "OnFailure", "volumes": [{"name": "work", "emptyDir": {}}]}
    script = "[ -e /work/ran ] || { echo > /work/ran; exit 1; }"
    boxed.create(pod("crash", "shell", script, container=container, **spec))
    boxed.wait_for("pod", "crash", "jsonpath={.status.phase}=Succeeded", timeout=60)
    assert boxed.get("pod", "crash")["status"]["containerStatuses"][0]["restartCount"] == 1


def test_exec_runs_in_the_container_as_its_user(boxed):
    container = {"env": [{"name": "WHO", "value": "me"}], "workingDir": "/made", "securityContext": {"runAsUser": 7}}
    boxed.create(pod("exec", "shell", "echo here > note; echo up; sleep 600", container=container))
    eventually(lambda: logs(boxed, "exec"))
    done = kubectl(boxed, "exec", "-i", "exec", "--", "sh", "-c", "cat note -; echo $WHO; id -u; exit 4", input="in\n")
    assert (done.returncode, done.stdout) == (4, "here\nin\nme\n7\n")
    assert "absent" in kubectl(boxed, "exec", "exec", "--", "absent").stderr


def test_exec_has_no_more_rights_than_the_container(boxed):
    script = "while read -r line; do case $line in CapEff*|NoNewPrivs*) echo $line; esac; done < /proc/self/status"
    boxed.create(pod("rights", "shell", f"{script}; sleep 600"))
    eventually(lambda: "NoNewPrivs: 1" in logs(boxed, "rights"))
    assert kubectl(boxed, "exec", "rights", "--", "sh", "-c", script).stdout == logs(boxed, "rights")


def test_no_exec_reaches_a_command(boxed):
    boxed.create(pod("closed", "sh", "sleep 600"))
    state(boxed, "closed", "running")
    assert "on_exec" in kubectl(boxed, "exec", "closed", "--", "id").stderr


@pytest.mark.parametrize("verb", ["exec", "attach"])
def test_a_terminal(boxed, verb):
    boxed.create(pod(f"tty-{verb}", "shell", 'read -r line; eval "$line"', container={"stdin": True, "tty": True}))
    state(boxed, f"tty-{verb}", "running")
    own, theirs = os.openpty()
    termios.tcsetwinsize(own, (31, 97))
    typed = b'until [ "`stty size`" = "31 97" ]; do sleep 0.05; done; exit 6\n'
    os.write(own, typed)
    streams = {"stdin": theirs, "stdout": theirs, "capture_output": False}
    done = kubectl(boxed, verb, "-it", f"tty-{verb}", *(["--", "sh"] if verb == "exec" else []), **streams)
    os.close(own), os.close(theirs)
    assert (done.returncode if verb == "exec" else state(boxed, "tty-attach", "terminated")["exitCode"]) == 6


WAITS_FOR_HANGUP = 'trap "echo hung up; exit" HUP; echo $$$$ > /dev/shm/pid; while sleep 0.1; do :; done'
HANGS_UP = "until [ -s /dev/shm/pid ]; do sleep 0.1; done; kill -HUP $(cat /dev/shm/pid)"


@pytest.mark.parametrize("image", ["shell", "sh"])
def test_containers_that_share_their_processes_signal_each_other(boxed, image):
    other = {"name": "other", "image": "shell", "args": [HANGS_UP], "securityContext": {"runAsUser": 1234}}
    manifest = pod(f"sharing-{image}", image, WAITS_FOR_HANGUP, others=[other], shareProcessNamespace=True)
    assert output(boxed, manifest) == "hung up\n"


def test_a_shared_proc_is_the_pods_own_and_leads_nowhere_else(boxed):
    script = "cd /proc; echo [0-9]*; ls 1/root/ 2>/dev/null || echo closed"
    assert output(boxed, pod("shared-proc", "shell", script, shareProcessNamespace=True)) == "1 2\nclosed\n"


@pytest.mark.parametrize("shares", [False, True])
def test_the_kernels_settings_cannot_be_changed_even_if_kubesim_is_root(boxed, shares):
    script = "for file in /proc/sys/kernel/panic /proc/sys/vm/max_map_count; do [ ! -w $file ] || ls $file; done"
    assert output(boxed, pod(f"settings-{shares:d}", "shell", script, shareProcessNamespace=shares)) == ""
