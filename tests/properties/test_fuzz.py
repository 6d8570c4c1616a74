"""A short run of each fuzz target. scripts/fuzz.py makes the long one."""

import random

import pytest

from support.fuzz import SERVED_TARGETS, SLOW_TARGETS, TARGETS, files, peers


@pytest.mark.parametrize("name", TARGETS | SLOW_TARGETS)
def test_random_input_is_used_or_refused_with_the_declared_error(name):
    target, rng = (TARGETS | SLOW_TARGETS)[name], random.Random(name)
    for _ in range(6 if name in SLOW_TARGETS else 60 if name in files.TARGETS | peers.TARGETS else 400):
        target(rng)


@pytest.mark.parametrize("name", SERVED_TARGETS)
def test_no_request_breaks_the_server(own_api, name):
    target, rng = SERVED_TARGETS[name](own_api), random.Random(1)
    for _ in range(2000 if name == "kinds" else 100):
        target.try_one(rng)
