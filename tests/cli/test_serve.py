import json
import signal
import socket

import pytest

from support.files import write_files
from support.http import Api
from support.objects import CONFIG_MAPS, config_map, names
from support.programs import kubesim, serving


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_serve_loads_manifests_and_stops_with_a_watch_open(tmp_path, stop):
    write_files(tmp_path, {"start/a.yaml": config_map("a")})
    with serving(tmp_path, "--load", tmp_path / "start", "--controllers", "none") as (process, kubeconfig):
        assert process.stdout.readline() == f"export KUBECONFIG={kubeconfig}\n"
        assert kubeconfig.stat().st_mode & 0o777 == 0o600
        with Api(kubeconfig) as api, api.watch(CONFIG_MAPS):
            assert names(api.get(CONFIG_MAPS)["items"]) == ["a"]
            process.send_signal(stop)
            assert process.wait(10) == 0
        assert "Traceback" not in process.stderr.read()


def test_run_gives_its_command_a_cluster_and_exits_with_its_code():
    done = kubesim("run", "--", "sh", "-c", 'cat "$KUBECONFIG"; exit 7')
    assert done.returncode == 7
    assert json.loads(done.stdout)["clusters"][0]["cluster"]["server"].startswith("https://127.0.0.1:")


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["run", "--", "no-such-program"], 127, "cannot run no-such-program"),
        (["serve", "--nope"], 2, "--nope"),
        (["serve", "--controllers", "deploymnet"], 1, "there is no controller 'deploymnet'"),
        (["serve", "--load", "missing.yaml"], 1, "missing.yaml"),
        (["serve", "--service", "hook=http://localhost"], 1, "NAMESPACE/NAME=https://"),
        (["serve", "--kubeconfig", "no/such/folder/config"], 1, "cannot write the kubeconfig"),
    ],
)
def test_a_mistake_gets_one_line_and_an_exit_code(arguments, code, cause):
    done = kubesim(*arguments)
    assert done.returncode == code
    assert done.stderr.startswith("error: ") and cause in done.stderr and done.stderr.count("\n") == 1


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in kubesim("serve", "--port", port).stderr


@pytest.mark.parametrize("arguments", ["run --node 3 -- true", "run --node=3 true", "mutate --mutators a --node 3 b"])
def test_an_unknown_flag_is_named_and_not_taken_for_an_argument(arguments):
    done = kubesim(*arguments.split())
    assert (done.returncode, done.stderr) == (2, "error: Unknown option: --node. See --help.\n")
