"""What the controllers of 1.35 do that earlier ones do not."""

from ..cluster._observe import events
from ..cluster._workload import settled, workload
from ..scenarios import Choices

CLUSTER = Choices("1.35", controllers=True)


def a_stateful_sets_events_begin_with_a_capital(api):
    workload(api, "statefulsets")
    settled(api, "events", lambda: events(api, "StatefulSet"), lambda: events(api, "StatefulSet"))
