#!/usr/bin/env python3
"""Install the oldest version of each dependency that pyproject.toml allows, and run a few tests that use them all.

Arguments go to pytest in place of those tests. Run it with Python 3.11, for which the old versions have wheels.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TESTS = {
    "tests/auth/test_tokens.py": "PyJWT, cryptography",
    "tests/cel/test_language.py::test_expression_has_a_value": "google-re2, tzdata",
    "tests/cli/test_controls.py::test_faults_are_added_listed_and_cleared": "cyclopts, rich, pydantic",
    "tests/cli/test_serve.py::test_run_gives_its_command_a_cluster_and_exits_with_its_code": "cyclopts, uvloop",
    "tests/mutation/test_admission.py": "pydantic; pytest and pluggy, for the `kube` fixture",
    "tests/protocol/test_http.py": "aiohttp's server",
    "tests/schema/test_text.py": "orjson, PyYAML",
    "tests/storage/test_formats.py": "SQLAlchemy, aiosqlite",
    "tests/webhooks/test_calls.py": "aiohttp's client",
}


def floors() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["pytest"]
    return [requirement.replace(">=", "==", 1) for requirement in declared]


def main() -> None:
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, symlinks=True)
        python = Path(folder, "bin", "python")
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
        subprocess.run([*install, "--editable", ".", "hypothesis", *floors()], check=True)
        # Only what is imported gets compiled, and only once.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PATH"] = os.pathsep.join((str(python.parent), os.environ["PATH"]))
        sys.exit(subprocess.run(["pytest", "-q", "--disable-warnings", *(sys.argv[1:] or TESTS)]).returncode)


if __name__ == "__main__":
    main()
