"""The gates whose default changes in 1.36."""

SIMULATED: tuple[str, ...] = ("MutatingAdmissionPolicy",)
INVISIBLE: tuple[str, ...] = ()
NEEDS: dict[str, tuple[str, ...]] = {}
