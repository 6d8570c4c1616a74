"""1.34, with the gates of devices that 1.36 turns on."""

from ..scenarios import Choices
from . import _devices

CLUSTER = Choices("1.34", _devices.GATES, controllers=True)


def generated(rng):
    """The real scheduler needs an alpha group for taints, and holds a request against the wrong device's capacity."""
    return {name: each for name, each in _devices.SCENARIOS.items() if "taint" not in name and "whole" not in name}
