"""Valid manifests with one mistake each, named MANIFEST:PATH:MISTAKE. Some mistakes are accepted: that is compared too."""

from functools import partial

from ._edits import breaks, spread
from ._samples import SAMPLES, submit

COUNT = 1500


def _choices():
    have_rich = {sample.kind for sample in SAMPLES.values() if sample.rich}
    samples = [sample for sample in SAMPLES.values() if sample.rich or sample.kind not in have_rich]
    return [(sample, edit) for sample in samples for edit in breaks(sample.manifest)]


def _scenario(sample, edit, api):
    submit(api, edit.applied(sample.body(api)), dryRun="All")


def generated(rng):
    for sample, edit in spread(rng, _choices(), COUNT):
        yield f"{sample.name}:{edit}", partial(_scenario, sample, edit)
