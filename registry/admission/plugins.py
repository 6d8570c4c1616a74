"""The admission plugins by name, in the order that they run."""

import importlib

from ..settings import Settings
from .plugin import Plugin

# Each name has its module, relative to this package, and there a class of that name.
_MODULES = {
    "GatekeeperMutation": "..mutation.plugin",
}


def enabled_plugins(settings: Settings) -> list[str]:
    return [name for name in _MODULES if name not in settings.disable_admission_plugins]


def load_plugin(name: str) -> type[Plugin]:
    plugin: type[Plugin] = getattr(importlib.import_module(_MODULES[name], __package__), name)
    return plugin
