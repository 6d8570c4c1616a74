"""Devices in 1.36."""

from ..scenarios import Choices
from . import _devices

CLUSTER = Choices("1.36", controllers=True)


def generated(rng):
    return _devices.SCENARIOS
