"""The `kubesim` program."""

import sys
from importlib import import_module
from pathlib import Path

from ..fixture.envtest import STAND_INS
from ..server.collector import collect_rarely


def main() -> None:
    collect_rarely()
    # On Windows, envtest's stand-ins are copies of this program.
    if module := STAND_INS.get(Path(sys.argv[0]).stem):
        import_module(module).main()
    else:
        from .commands import run_command

        run_command()
