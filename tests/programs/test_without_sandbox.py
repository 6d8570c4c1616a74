import os
import signal
import socket

import pytest

import kubesim

from support.http import Api
from support.programs import kubesim as run_kubesim
from support.sandbox import PYTHON, eventually, logs, output, pod, state

WEB = """
import http.server, sys
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.BaseHTTPRequestHandler)
print("up")
server.serve_forever()
"""


@pytest.fixture(scope="module")
def plain():
    programs = {"sh": "sh -c", "python": PYTHON, "absent": "./absent", "unknown": "no-such-program"}
    with kubesim.Cluster(programs=programs, sandbox="off") as kube:
        yield kube


def test_volumes_are_under_the_root_and_the_account_is_in_a_kubeconfig(plain, tmp_path):
    script = (
        f"cat $KUBESIM_ROOT/var/run/secrets/*/*/namespace; cp $KUBECONFIG {tmp_path}; echo $KUBERNETES_SERVICE_HOST"
    )
    plain.create(pod("files", "sh", f"{script}; sleep 600"))
    eventually(lambda: logs(plain, "files") == "default\n")
    with Api(next(tmp_path.iterdir())) as api:
        assert "system:serviceaccount:default:default" in api.get("/api/v1/pods")["message"]


def test_the_pods_command_is_not_run(plain):
    assert output(plain, pod("command", "sh", "echo named", container={"command": ["echo", "pod"]})) == "named\n"


def test_an_images_entrypoint_is_run_from_its_root_but_never_the_pods_command(tmp_path):
    (tmp_path / "app").write_text('#!/bin/sh\necho app "$@"')
    (tmp_path / "app").chmod(0o755)
    programs = {"app": {"root": tmp_path, "entrypoint": ["/app"]}, "bare": {"root": tmp_path}}
    with kubesim.Cluster(programs=programs, sandbox="off") as kube:
        assert output(kube, pod("app", "app", "x")) == "app x\n"
        for manifest in (pod("a", "app", container={"command": ["/app"]}), pod("b", "bare", "/app")):
            kube.create(manifest)
            assert "does not run a pod's own command" in state(kube, manifest["metadata"]["name"], "waiting")["message"]


@pytest.mark.parametrize(("image", "why"), [("absent", 'absent": no such file'), ("unknown", "not found in $PATH")])
def test_a_missing_program(plain, image, why):
    plain.create(pod(image, image))
    ended = state(plain, image, "terminated")
    assert ended["reason"] == "StartError"
    assert why in ended["message"]


def test_a_port_has_one_replica(plain):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        container = {"ports": [{"containerPort": port}]}
        plain.create(pod("early", "python", WEB, str(port), container=container))
        assert f"port {port} is taken by another process" in state(plain, "early", "waiting")["message"]
        plain.delete("pod", "early")
        plain.wait_for("pod", "early", "delete")
    plain.create(pod("first", "python", WEB, str(port), container=container))
    eventually(lambda: logs(plain, "first"))
    with Api(plain.kubeconfig) as api:
        assert "Unsupported method" in api.get(f"/api/v1/namespaces/default/pods/first:{port}/proxy/").body
    plain.create(pod("second", "python", WEB, str(port), container=container))
    assert "taken by the pod default/first" in state(plain, "second", "waiting")["message"]


def test_a_rule_comes_before_a_program_and_clearing_rules_keeps_it(plain):
    plain.set_outcome("Failed", image="sh", exit_code=9)
    output(plain, pod("ruled", "sh", "echo ran"), exit_code=9)
    plain.clear_outcomes()
    assert output(plain, pod("free", "sh", "echo ran")) == "ran\n"


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [([], 0, "programs run without a sandbox"), (["--sandbox", "on"], 1, "there is no sandbox")],
)
def test_it_is_said_once_that_there_is_no_sandbox(tmp_path, flags, code, said):
    environment = os.environ | {"PATH": str(tmp_path)}
    done = run_kubesim("run", "--program", "a=b", *flags, "--", "/bin/sh", "-c", ":", env=environment)
    assert (done.returncode, done.stderr.count(said)) == (code, 1)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("# nothing", "it is empty"),
        ("image: a", "it must be a list"),
        ("- a", "entry 1: it must be a mapping"),
        ("- {image: a}", "entry 1: it needs a root"),
        ("- {root: a}", "entry 1: it needs an image"),
        ("- {image: a, root: a, archive: b}", "not both"),
        ("- {image: a, root: a, comand: [b]}", "entry 1: comand: Extra"),
        ("- {image: a, entrypoint: b}", "entrypoint: Input should be a valid list"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, why):
    (file := tmp_path / "programs.yaml").write_text(text)
    with pytest.raises(Exception, match=f"programs.yaml.*{why}"):
        kubesim.Cluster(programs=file)


def test_a_file_is_read_as_windows_saves_it_and_its_paths_are_its_own(tmp_path):
    (file := tmp_path / "programs.yaml").write_bytes(b"\xef\xbb\xbf# a\r\n---\r\n- image: a\r\n  entrypoint: [pwd]\r\n")
    with kubesim.Cluster(programs=file, sandbox="off") as kube:
        assert output(kube, pod("a", "a")) == f"{tmp_path}\n"


def test_a_files_values_stay_as_they_were_typed(tmp_path):
    entry = "- {image: a, entrypoint: [sh, -c, 'echo $A $0 $1', 0755, no], env: {A: 1.10}, workingDir: null}"
    (file := tmp_path / "programs.yaml").write_text(entry)
    with kubesim.Cluster(programs=file, sandbox="off") as kube:
        assert output(kube, pod("a", "a")) == "1.10 0755 no\n"


@pytest.mark.parametrize("command", ["", "'open", 3])
def test_a_wrong_command_is_named(command):
    with pytest.raises(Exception, match="the program for 'a'"):
        kubesim.Cluster(programs={"a": command})


def test_a_program_does_not_inherit_an_ignored_signal():
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with kubesim.Cluster(programs={"python": PYTHON}, sandbox="off") as kube:
            output(kube, pod("hangup", "python", "import signal; signal.raise_signal(1)"), exit_code=129)
    finally:
        signal.signal(signal.SIGHUP, usual)
