"""Finds the scenarios, plays one, and keeps what the real server answered to them."""

import contextlib
import hashlib
import importlib
import inspect
import json
import lzma
import random
from pathlib import Path
from typing import NamedTuple

from .client import Api
from .compare import normalise

HERE = Path(__file__).parent
RECORDED_SEED = 1
STOPPED = "the scenario stopped"


class Choices(NamedTuple):
    """The cluster of a suite in versions/."""

    version: str
    feature_gates: str = ""
    runtime_config: str = ""
    controllers: bool = False


def choices_of(suite):
    return importlib.import_module(f"{__package__}.versions.{suite}").CLUSTER


def suites(folder):
    """`folder` is "suites", "cluster" for those that need controllers, or "versions"."""
    return sorted(path.stem for path in (HERE / folder).glob("[!_]*.py"))


def load(folder, suite, seed=RECORDED_SEED):
    module = importlib.import_module(f"{__package__}.{folder}.{suite}")
    found = {
        name: function
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__module__ == module.__name__ and not name.startswith("_")
    }
    if generate := found.pop("generated", None):
        found.update(generate(random.Random(seed)))
    return {f"{suite}/{name}": function for name, function in found.items()}


def play(name, scenario, server):
    """The normalised transcript. If the scenario fails, that is its last step."""
    with contextlib.closing(Api(server, "p" + hashlib.sha256(name.encode()).hexdigest()[:10])) as api:
        try:
            scenario(api)
        except Exception as error:
            api.transcript.append({"step": STOPPED, "body": f"{STOPPED}: {error!r}"})
        return normalise(api.transcript)


def finished(steps):
    return bool(steps) and steps[-1]["step"] != STOPPED


def _recording(folder, suite):
    return HERE / "recorded" / f"{folder}-{suite}.json.xz"


def recorded(folder, suite):
    path = _recording(folder, suite)
    return json.loads(lzma.decompress(path.read_bytes())) if path.exists() else {}


def record(folder, suite, transcripts):
    # What was sent can be had from the scenario, and would double the size.
    slim = {name: [step | {"sent": None} for step in steps] for name, steps in transcripts.items()}
    _recording(folder, suite).write_bytes(lzma.compress(json.dumps(slim, sort_keys=True).encode()))
