"""The subcommands. Each is imported only when it is used."""

import io
import sys

from cyclopts import App, CycloptsError, Group

from ..manifests.errors import ManifestError
from ..registry.catalog.settings import SettingError
from ..registry.meta.errors import ApiError
from ..storage.errors import StorageError
from .console import CommandError, fail

_USAGE_ERROR, _INTERRUPTED = 2, 130
# By their heading in the help, each as `module:name` and with a summary, so that the help imports none of them.
_COMMANDS = {
    "Run a cluster": {
        "serve:serve": "Run a cluster until Ctrl-C.",
        "run:run": "Run a command against a new cluster.",
        "sweep:sweep": "Run a command once for each fault that could strike it.",
        "check:check": "Report what would keep manifests from deploying.",
        "envtest:envtest": "Write stand-ins for Go's envtest.",
    },
    "Control a running cluster": {
        "fault:fault": "Make requests fail.",
        "snapshot:snapshot": "Save every object to a file.",
        "snapshot:restore": "Go back to a snapshot.",
        "clock:clock": "Read or move the clock.",
        "clock:settle": "Wait until the controllers are at rest.",
        "pods:outcome": "Choose what becomes of pods.",
        "pods:usage": "Set the usage and metrics that autoscalers read.",
        "pods:logs": "Set what `kubectl logs` prints.",
    },
    "See what happened": {
        "trace:trace": "Write all that happened to one HTML file.",
        "ui:ui": "Show the same page live.",
        "requests:requests": "Print the request log.",
        "rbac:rbac": "Print the least roles that a user needs.",
        "blame:blame": "Show who manages each field of an object.",
        "history:history": "Show an object's revisions as diffs.",
    },
    "Work on manifests, with no cluster": {
        "kustomize:kustomize": "Build a kustomization.",
        "mutate:mutate": "Apply Gatekeeper's mutators.",
        "verify:verify": "Test Gatekeeper's constraints, as `gator verify` does.",
        "merge:merge": "Merge as `kubectl apply` does.",
    },
}


def _version() -> str:
    from importlib.metadata import version

    return version("kubesim")


def run_command() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as manifests are, whatever the locale
    app = App(
        name="kubesim",
        help="A Kubernetes API server in one Python process.",
        version=_version,
        help_format="plaintext",
    )
    for place, (heading, commands) in enumerate(_COMMANDS.items()):
        group = Group(heading, sort_key=place)
        for order, (code, summary) in enumerate(commands.items()):
            name = code.partition(":")[2]
            text = None if name in sys.argv[1:2] else summary  # its own help is its docstring
            app.command(f"{__package__}.{code}", name=name, group=group, help=text, sort_key=order)
    try:
        app(exit_on_error=False, print_error=False)
    except CycloptsError as error:
        fail(f"{error} See --help.", _USAGE_ERROR)
    except (ApiError, CommandError, ManifestError, SettingError, StorageError) as error:
        fail(str(error))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        sys.stderr.close()
        sys.exit(1)
