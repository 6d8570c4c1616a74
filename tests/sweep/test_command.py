"""`kubesim sweep`, and the page."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from support.docs import run_page

CLIENT = """
import os, sys, time
from support.http import Api
from support.objects import CONFIG_MAPS, config_map

for _ in range(2):
    try:
        code = Api(os.environ["KUBECONFIG"]).post(CONFIG_MAPS, {"metadata": {sys.argv[1]: "page"}}).code
    except OSError:
        continue
    if code in (201, 409):
        break
"""


@pytest.fixture
def sweep(python):
    return lambda *words: python({"client.py": CLIENT}, "kubesim", "sweep", "--controllers=none", *words)


def test_a_finding_exits_with_1_and_can_be_repeated(sweep, tmp_path):
    command = ("--patience=0.5", "--", sys.executable, "client.py", "generateName")
    done = sweep("--trace", *command)
    assert done.returncode == 1, done.stderr
    assert "1 finding in 3 of 3 faults" in done.stdout and "duplicate: configmaps default/page*" in done.stdout
    assert (tmp_path / re.search("trace: (.*)", done.stdout)[1]).stat().st_size
    only = shlex.split(re.search("repeat: (.*)", done.stdout)[1])
    assert "1 finding in 1 of 1 faults" in sweep(*only, *command).stdout
    corrected = sweep(*only, *command[:-1], "name")
    assert (corrected.returncode, corrected.stdout) == (0, "no finding in 1 of 1 faults\n")


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (("--", sys.executable, "-c", "exit('no luck')"), "with no fault, the command exited with 1\n| no luck"),
        (("--timeout=0.2", "--", sys.executable, "-c", "import time; time.sleep(60)"), "did not end within 0.2 s"),
        (("--only={", "--", "true"), "--only is not JSON"),
    ],
)
def test_what_is_no_finding_exits_with_2(sweep, words, why):
    done = sweep(*words)
    assert done.returncode == 2 and why in done.stderr


def test_the_examples_pass(tmp_path):
    run_page(Path("docs/sweep.md"), tmp_path)
