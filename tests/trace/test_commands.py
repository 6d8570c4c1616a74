"""`kubesim trace`, `kubesim ui` and `pytest --kubesim-trace`."""

import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from support.files import write_files
from support.http import Api
from support.objects import config_map
from support.programs import kubesim
from support.traces import document_in, live_page, secret, steps_on

TESTS = """
import pytest

def config_map(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}

@pytest.fixture
def fails_afterwards():
    yield
    raise RuntimeError

def test_passes(kube_module):
    kube_module.create(config_map("earlier"))

@pytest.mark.parametrize("name", ["../a"])
def test_fails(kube_module, name):
    kube_module.create(config_map("later"))
    assert False

def test_teardown(fails_afterwards, kube):
    kube.create(config_map("closed"))

def test_no_cluster():
    assert False
"""


def run_traced(folder, *arguments):
    """The report, and each trace's path by its test's name."""
    write_files(folder, {"test_it.py": TESTS, "pytest.ini": "[pytest]\nkubesim_controllers = none\n"})
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    report = subprocess.run(command, cwd=folder, text=True, capture_output=True, timeout=180).stdout
    return report, {document_in(path)["title"].partition("::")[2]: path for path in folder.rglob("*.html")}


def calls_in(path):
    return [step["text"] for step in document_in(path)["steps"] if step["type"] == "call"]


def test_a_failed_test_names_a_trace_of_its_own_steps(tmp_path):
    report, traces = run_traced(tmp_path, "--kubesim-trace=retain-on-failure", "--kubesim-trace-dir=out/traces")

    assert traces.keys() == {"test_fails[../a]", "test_teardown"}, report
    assert all(str(path) in report and path.parent == tmp_path / "out/traces" for path in traces.values())
    assert calls_in(traces["test_fails[../a]"]) == ["create(ConfigMap later)"]
    assert calls_in(traces["test_teardown"]) == ["create(ConfigMap closed)"]


def test_on_keeps_the_trace_of_a_test_that_passes(tmp_path):
    report, traces = run_traced(tmp_path, "--kubesim-trace=on", "-k", "passes")
    assert document_in(traces["test_passes"])["failed"] is False
    assert f"kubesim traces are in {tmp_path / 'kubesim-traces'}" in report


def test_the_command_writes_a_masked_trace_or_says_why_not(bare, tmp_path):
    bare.create(secret(stringData={"a": "a-password"}))
    done = kubesim("trace", tmp_path / "new/trace.html", "--kubeconfig", bare.kubeconfig)
    assert done.returncode == 0, done.stderr
    (created,) = steps_on(document_in(tmp_path / "new/trace.html"), "secrets", "default/db")
    assert created["state"]["data"]["a"].startswith("[masked")

    done = kubesim("trace", tmp_path, "--kubeconfig", bare.kubeconfig)
    assert (done.returncode, done.stderr) == (1, f"error: cannot write {tmp_path}: Is a directory\n")


def test_only_the_admin_gets_a_trace_and_other_controls_are_in_it(bare, own_api):
    with Api(bare.kubeconfig_for("alice")) as alice:
        assert alice.post("/kubesim/trace", {}).code == 403
    assert own_api.post("/kubesim/trace", {"secrets": True}).code == 400
    own_api.post("/kubesim/trace", {"live": True}).ok()
    own_api.post("/kubesim/advance", {"seconds": 60}).ok()
    call, jump = own_api.post("/kubesim/trace", {}).ok()["steps"]
    assert (call["text"], jump["type"]) == ("advance(seconds=60)", "jump")


def test_the_live_page_is_on_loopback_and_behind_its_token(bare):
    with live_page(bare) as address, closing(HTTPConnection((url := urlsplit(address)).netloc, timeout=60)) as http:

        def get(path):
            http.request("GET", path)
            response = http.getresponse()
            return response.status, response.read()

        assert url.hostname == "127.0.0.1"
        assert [get(path)[0] for path in ("/", "/document", "/?token=wrong", "/?token=%ff")] == [401] * 4
        mark = json.loads(get(f"/document?{url.query}")[1])["mark"]
        assert get(f"/document?{url.query}&known={mark}") == (200, b"null")
        bare.create(config_map("a"))
        assert len(json.loads(get(f"/document?{url.query}&known={mark}")[1])["steps"]) == 2
