import sys

from support.files import write_files
from support.programs import kubesim
from support.workloads import pod


def test_run_names_the_pods_that_ended_by_default(tmp_path):
    pods = [
        pod("untold", restartPolicy="Never"),
        pod("told", restartPolicy="Never", outcome="Succeeded"),
        pod("server"),
    ]
    write_files(tmp_path, {"pods.yaml": pods})
    done = kubesim("run", "--load", tmp_path, "--", sys.executable, "-m", "kubesim", "settle")
    assert done.returncode == 0
    assert done.stderr.splitlines()[0].endswith("ended as Succeeded by default: default/untold")
