import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.files import write_files


@pytest.fixture
def python(tmp_path):
    """Runs a module in a user's project that has these files, and can import `support`."""

    def run(files, *arguments):
        write_files(tmp_path, {"pytest.ini": "[pytest]\nasyncio_mode = auto\n"} | files)
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        command = [sys.executable, "-m", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, text=True, capture_output=True, timeout=600)

    return run


@pytest.fixture
def outcomes(python, tmp_path):
    """Runs pytest on a source, and gives each test's failure, or "" if it passed."""

    def run(source, *arguments):
        done = python({"test_it.py": source}, "pytest", "--junit-xml=report.xml", *arguments)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
        return {case.get("name"): "".join(f"{part.tag}: {part.text}" for part in case) for case in cases}

    return run
