"""Makes missing pods in rising order, then removes surplus ones and replaces outdated ones in falling order."""

from bisect import bisect_left
from itertools import filterfalse, islice

from ....registry.helpers.pod_conditions import has_finished
from ....registry.meta.objects import Object
from ..pod_owner import BURST, PodOwner
from ..roster import ALL
from .members import ordinals
from .pod_control import PodControl

AILING = "ailing"  # a group of the roster: not Ready, or being deleted
STAYING = "staying"  # with a revision's name, another


class Step:
    def __init__(
        self, controller: PodOwner, owner: Object, current: Object, update: Object, unchecked: set[int]
    ) -> None:
        """`unchecked` has the ordinals whose pods may lack their identity, and loses those that this step checks."""
        self._each, self._control = controller.each, PodControl(controller, owner)
        self._owner, self._current, self._update, self._unchecked = owner, current, update, unchecked
        self._roster, self._wanted = controller.roster(owner), ordinals(owner)
        self._pods = dict(self._roster[ALL])
        self._ailing = {*self._roster[AILING], *controller.warming(owner)}
        present = sorted(self._pods)
        start, stop = (bisect_left(present, end) for end in (self._wanted.start, self._wanted.stop))
        self._surplus = (present[:start] + present[stop:])[::-1]

    async def take(self) -> None:
        if self._owner["spec"]["podManagementPolicy"] == "Parallel":
            await self._each(self._needy(max(BURST, len(self._pods))), self._mend)
            await self._check(self._wanted)
            await self._each(self._surplus, self._condemn)
            await self._roll()
        elif needy := self._needy(1):
            await self._check(range(self._wanted.start, needy[0]))
            await self._mend(needy[0])
        else:
            await self._check(self._wanted)
            await (self._shrink() if self._surplus else self._roll())

    def _needy(self, most_missing: int) -> list[int]:
        missing = islice(filterfalse(self._pods.__contains__, self._wanted), most_missing)
        return sorted([*missing, *filter(self._wanted.__contains__, self._ailing)])

    async def _mend(self, ordinal: int) -> None:
        if (pod := self._pods.get(ordinal)) is None:
            await self._control.create(ordinal, self._current if ordinal < self._first_updated() else self._update)
        elif has_finished(pod):
            await self._control.delete(pod)
        elif pod["status"].get("phase") == "Pending":
            await self._control.create_claims(ordinal)
            await self._control.apply_retention(ordinal, pod)

    def _first_updated(self) -> int:
        """A strategy that has no `rollingUpdate` gets no default for it, and then the status tells how far it is."""
        strategy = self._owner["spec"]["updateStrategy"]
        if strategy["type"] == "RollingUpdate" and "rollingUpdate" not in strategy:
            return int(self._wanted.start + self._owner["status"].get("currentReplicas", 0))
        return self._partition()

    def _partition(self) -> int:
        rolling = self._owner["spec"]["updateStrategy"].get("rollingUpdate", {})
        return int(self._wanted.start + rolling.get("partition", 0))

    async def _check(self, among: range) -> None:
        for ordinal in sorted(filter(among.__contains__, self._unchecked)):
            self._unchecked.discard(ordinal)
            try:
                if (pod := self._roster[ALL].get(ordinal)) and not has_finished(pod):
                    await self._control.update(ordinal, pod)
            except BaseException:
                self._unchecked.add(ordinal)
                raise

    async def _shrink(self) -> None:
        """The last pod has to be available to go, unless it is the first that is not."""
        last = self._surplus[0]
        if last not in self._ailing or self._ailing == {last}:
            await self._condemn(last)

    async def _condemn(self, ordinal: int) -> None:
        await self._control.apply_retention(ordinal, self._pods[ordinal])
        await self._control.delete(self._pods[ordinal])

    async def _roll(self) -> None:
        """The last outdated pod goes once all those after it are available."""
        updated = self._roster[STAYING, self._update["metadata"]["name"]]
        last = next(filterfalse(updated.__contains__, reversed(range(self._partition(), self._wanted.stop))), None)
        if self._owner["spec"]["updateStrategy"]["type"] == "RollingUpdate" and last is not None and last in self._pods:
            later = range(last + 1, self._wanted.stop)
            if all(map(self._pods.__contains__, later)) and not any(map(later.__contains__, self._ailing)):
                await self._control.delete(self._pods[last])
