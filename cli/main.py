"""The `kubesim` command. Each subcommand is imported only when it is used."""

import sys
from importlib.metadata import version

from cyclopts import App

from ..manifests.errors import ManifestError
from ..registry.meta.errors import ApiError
from ..registry.settings import SettingError
from ..storage.errors import StorageError
from .console import CommandError, fail

_COMMANDS = ("serve", "run", "kustomize", "merge", "mutate", "blame", "history")


def main() -> None:
    app = App(
        name="kubesim", help="A Kubernetes 1.34 API server in one Python process.", version=lambda: version("kubesim")
    )
    for name in _COMMANDS:
        app.command(f"{__package__}.{name}:{name}", name=name)
    try:
        app()
    except (ApiError, CommandError, ManifestError, SettingError, StorageError) as error:
        fail(str(error))
    except BrokenPipeError:
        sys.stderr.close()
        sys.exit(1)
