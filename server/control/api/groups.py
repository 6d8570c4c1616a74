"""All controls as one object."""

from .clock import ClockControls
from .faults import FaultControls
from .pods import PodControls
from .requests import RequestControls
from .state import StateControls


class ControlApi(ClockControls, FaultControls, PodControls, RequestControls, StateControls):
    pass
