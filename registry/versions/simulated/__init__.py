"""The gates that may be switched, in a file for the version that first changes their default.

`SIMULATED` gates have rules here for both positions. `INVISIBLE` ones change nothing that a client of kubesim could
see, such as a server's caches or how a kubelet pulls images. `NEEDS` has the gates that must be on with a gate.
"""

from . import v1_34, v1_35, v1_36

_FILES = (v1_34, v1_35, v1_36)

SWITCHABLE = frozenset(gate for file in _FILES for gate in (*file.SIMULATED, *file.INVISIBLE))
NEEDS = {gate: needed for file in _FILES for gate, needed in file.NEEDS.items()}
