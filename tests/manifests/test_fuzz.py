import random

import pytest

from support.fuzz.tools import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_random_input_is_used_or_refused_with_the_declared_error(name):
    rng = random.Random(name)
    for _ in range(300):
        TARGETS[name](rng)
