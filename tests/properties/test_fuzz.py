"""A short run of each fuzz target. scripts/fuzz.py makes the long one."""

import random

import pytest

from support.fuzz import TARGETS
from support.fuzz.kinds import Kinds


@pytest.mark.parametrize("name", TARGETS)
def test_random_input_is_used_or_refused_with_the_declared_error(name):
    rng = random.Random(name)
    for _ in range(400):
        TARGETS[name](rng)


def test_no_object_of_any_kind_breaks_the_server(own_api):
    kinds, rng = Kinds(own_api), random.Random(1)
    for _ in range(2000):
        kinds.try_one(rng)
