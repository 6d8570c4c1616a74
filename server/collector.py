"""Python's garbage collector, in a process that is kubesim's own. A test's process is left as it is."""

import gc
import importlib


def collect_rarely() -> None:
    """Imports and requests make many containers and next to no cycles."""
    gc.set_threshold(50_000, 20, 100)


def import_for_good(module: str) -> None:
    """Modules stay, so the collector need not look at them, now or later."""
    gc.disable()
    try:
        importlib.import_module(module)
        gc.freeze()
    finally:
        gc.enable()
