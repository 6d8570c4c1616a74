"""One field of a stored object changed, named MANIFEST:PATH:CHANGE: what is immutable, and what bumps the generation."""

from functools import partial

from ._edits import changes, fields, put, spread
from ._samples import NEVER_STORED, SAMPLES, expect, own, prepare

COUNT = 400


def _additions(sample):
    """To a minimal manifest, a field that a rich one of its kind has."""
    present = {(): sample.manifest, ("metadata",): sample.manifest["metadata"], **dict(fields(sample.manifest))}
    found = {}
    for rich in SAMPLES.values():
        if rich.rich and (rich.kind, rich.manifest["apiVersion"]) == (sample.kind, sample.manifest["apiVersion"]):
            for path, value in fields(rich.manifest):
                if path not in present and isinstance(present.get(path[:-1]), dict):
                    found.setdefault(path, put(path, "add", "add", value))
    return found.values()


def _choices():
    samples = [sample for sample in SAMPLES.values() if sample.kind not in NEVER_STORED]
    return [
        (sample, edit)
        for sample in samples
        for edit in [*changes(sample.manifest), *([] if sample.rich else _additions(sample))]
        if not (sample.rich and edit.path[0] == "stringData")  # it is not in the stored object
    ]


def _scenario(sample, edit, api):
    path = prepare(api, sample.body(api))
    with api.unrecorded():
        stored = expect(api.get(path)).body
    api.put(path, own(api, edit.applied(stored)), dryRun="All", fieldManager="editor")


def generated(rng):
    for sample, edit in spread(rng, _choices(), COUNT):
        yield f"{sample.name}:{edit}", partial(_scenario, sample, edit)
