"""1.35, with the gates of devices that 1.36 turns on."""

from ..scenarios import Choices
from . import _devices

CLUSTER = Choices("1.35", f"{_devices.GATES},DRADeviceTaints=true", controllers=True)


def generated(rng):
    return _devices.SCENARIOS
