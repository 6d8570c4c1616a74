"""The gates whose default changes in 1.34."""

SIMULATED: tuple[str, ...] = ("PodLevelResources",)
INVISIBLE: tuple[str, ...] = ()
NEEDS: dict[str, tuple[str, ...]] = {}
