"""Runs the examples of a docs page, as a reader who copies them in order would.

- A block whose first line is a comment with a file name, such as `# app/deploy.yaml`, is saved as that file.
- In a `console` block, each `$ command` must print what follows it. `...` there stands for any text.
- Any other `python` block must run cleanly: under pytest if it defines tests, else as a script.
- The remaining blocks, such as `sh` and `text`, are only for reading.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from .files import write_files

ROOT = Path(__file__).parents[2]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_page(page, folder, **environment):
    """`page` is relative to the repository, and `folder` is where its files go and its commands run."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path} | environment}
    checked = 0
    for language, text in _BLOCK.findall((ROOT / page).read_text()):
        if name := _FILE_NAME.match(text):
            write_files(folder, {name[1]: text})
        elif language == "console":
            for command, shown in _COMMAND.findall(text):
                _check_output(command, shown, _run(command, options).stdout)
                checked += 1
        elif language == "python":
            write_files(folder, {"example.py": text})
            done = _run(f"python {'-m pytest -q ' if 'def test_' in text else ''}example.py", options)
            assert done.returncode == 0, f"{text}\n{done.stdout}"
            checked += 1
    assert checked, f"{page} has no example to run"


def files_of(page):
    blocks = _BLOCK.findall((ROOT / page).read_text())
    return {name[1]: text for _, text in blocks if (name := _FILE_NAME.match(text))}


def _run(command, options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, shell=True, text=True, timeout=120, **streams, **options)


def _check_output(command, shown, printed):
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n|\.\.\.", shown)))
    assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {command}\nThe page shows:\n{shown}It printed:\n{printed}"
