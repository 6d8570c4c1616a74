#!/usr/bin/env python3
"""Run kubesim from a checkout, with nothing installed but Python 3.11 or later.

    dev.py serve [FLAG...]     serve a cluster
    dev.py test [ARGUMENT...]  run the tests; the arguments go to pytest
    dev.py lint                run ruff, mypy and import-linter

Each first installs what it needs in .venv, at the versions in constraints.txt.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / "bin"
# The extra that each task needs, and its command.
TASKS = {
    "serve": ("", ["kubesim", "serve"]),
    "test": ("[test]", ["pytest", "--numprocesses=auto", "--maxprocesses=4", f"--rootdir={ROOT}"]),
    "lint": ("[lint]", [str(ROOT / "scripts" / "lint")]),
}


def install(extra: str) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted + extra.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"installing kubesim{extra} in {ENVIRONMENT}", file=sys.stderr, flush=True)
    if not (PROGRAMS / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    pip = [PROGRAMS / "pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", "constraints.txt"]
    if subprocess.run([*pip, "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("the installation failed")
    # pip does this for all but an editable install, and without it PYTHONDONTWRITEBYTECODE would slow every start.
    subprocess.run(
        [PROGRAMS / "python", "-m", "compileall", "-q", "-x", r"^\./(\.|tests/)", "."], cwd=ROOT, stdout=sys.stderr
    )
    stamp.touch()


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    task, *arguments = sys.argv[1:]
    extra, command = TASKS[task]
    install(extra)
    if task == "test":
        os.chdir(ROOT)
    os.environ["PATH"] = os.pathsep.join((str(PROGRAMS), os.environ["PATH"]))
    os.execvp(command[0], [*command, *arguments])


if __name__ == "__main__":
    main()
