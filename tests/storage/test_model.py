"""Any sequence of writes, restarts, compactions and restores leaves what a dict would hold."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import kubesim

from support.objects import config_map, names, revision

NAMES, COLOURS = st.sampled_from("abcde"), st.sampled_from(["red", "blue"])


class Colours(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.cluster = kubesim.Cluster(controllers="none", data=self.folder / "data")
        self.model, self.saved, self.latest = {}, None, 0

    def teardown(self):
        self.cluster.close()
        shutil.rmtree(self.folder)

    @rule(name=NAMES, colour=COLOURS)
    def apply(self, name, colour):
        stored = self.cluster.apply(config_map(name, {"colour": colour}))
        assert (revision(stored) > self.latest) == (self.model.get(name) != colour)
        self.model[name] = colour

    @rule(name=NAMES)
    def delete(self, name):
        if self.model.pop(name, None):
            self.cluster.delete("cm", name)
        else:
            with pytest.raises(kubesim.ApiError, match="not found"):
                self.cluster.delete("cm", name)

    @rule()
    def restart(self):
        self.cluster.close()
        self.cluster = kubesim.Cluster(controllers="none", data=self.folder / "data")

    @rule()
    def compact(self):
        self.cluster.compact()

    @rule()
    def snapshot(self):
        self.saved = self.cluster.snapshot(), dict(self.model)

    @precondition(lambda self: self.saved)
    @rule()
    def restore(self):
        self.cluster.restore(self.saved[0])
        self.model = dict(self.saved[1])

    @invariant()
    def lists_agree_with_the_model(self):
        listed = self.cluster.list("cm")
        self.latest = max([self.latest, *map(revision, listed)])
        assert {obj["metadata"]["name"]: obj["metadata"]["labels"]["colour"] for obj in listed} == self.model
        red = sorted(name for name, colour in self.model.items() if colour == "red")
        assert names(self.cluster.list("cm", labels="colour=red")) == red


TestColours = Colours.TestCase
TestColours.settings = settings(max_examples=10, stateful_step_count=30)
