"""The scenarios of 1.36, with every gate off that it turns on and that can be turned off."""

from kubesim.registry.versions.gates import gates_of
from kubesim.registry.versions.simulated.v1_36 import SIMULATED

from ..scenarios import Choices
from . import v1_36

_GATES = gates_of("1.36")
CLUSTER = Choices("1.36", ",".join(f"{gate}=false" for gate in SIMULATED if not _GATES[gate].locked))


def generated(_rng):
    for name, scenario in vars(v1_36).items():
        if getattr(scenario, "__module__", "") == v1_36.__name__ and not name.startswith("_"):
            yield name, scenario
