"""The gates whose default changes in 1.34."""

SIMULATED: tuple[str, ...] = ()
INVISIBLE: tuple[str, ...] = ()
NEEDS: dict[str, tuple[str, ...]] = {}
