"""Files for tests: folders written from a table, and the examples of a docs page."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

DOCS = Path(__file__).parents[2] / "docs"
_BLOCK = re.compile(r"^```(yaml|console)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def write_files(folder, files):
    """Each file is bytes, text, one YAML document or a list of documents."""
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            content = yaml.dump_all(content if isinstance(content, list) else [content], Dumper=yaml.CSafeDumper)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def run_page(name, folder):
    """Save each YAML block under the name in its first comment, and check the output of each `$ command`."""
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    sessions = []
    for language, text in _BLOCK.findall((DOCS / name).read_text()):
        if language == "yaml":
            write_files(folder, {text.partition("\n")[0].removeprefix("# "): text})
        else:
            sessions += re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    assert sessions
    for command, output in sessions:
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, text=True, capture_output=True)
        assert done.stderr + done.stdout == output
