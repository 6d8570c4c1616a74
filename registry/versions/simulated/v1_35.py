"""The gates whose default changes in 1.35."""

SIMULATED: tuple[str, ...] = ()
INVISIBLE: tuple[str, ...] = ()
NEEDS: dict[str, tuple[str, ...]] = {}
