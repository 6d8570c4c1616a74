"""1.33, with the gates and the groups that 1.34 turns on."""

from ..scenarios import Choices
from . import _betas, _gates_of_1_34

CLUSTER = Choices("1.33", ",".join(f"{gate}=true" for gate in _gates_of_1_34.GATES), _betas.RUNTIME_CONFIG)


def generated(rng):
    return _gates_of_1_34.SCENARIOS | _betas.SCENARIOS
