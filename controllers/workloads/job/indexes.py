"""The completion indexes of an indexed Job."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ....registry.kinds.batch.indexes import intervals
from ....registry.meta.objects import Object, annotations_of

INDEX = "batch.kubernetes.io/job-completion-index"
_NO_LIMIT = 2**31


def noted_number(pod: Object, annotation: str) -> int | None:
    text = annotations_of(pod).get(annotation, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 10 else None


class Indexes:
    """A set of numbers, kept as runs."""

    def __init__(self, runs: Iterable[tuple[int, int]] = ()) -> None:
        self._runs: list[tuple[int, int]] = []
        for first, last in sorted(runs):
            if self._runs and first <= self._runs[-1][1] + 1:
                first, reach = self._runs.pop()
                last = max(last, reach)
            self._runs.append((first, last))

    @classmethod
    def parse(cls, text: str, completions: int) -> "Indexes":
        """Without those from `completions` on, which a Job that has shrunk may still list."""
        return cls(
            (first, min(last, completions - 1)) for first, last in intervals(text, _NO_LIMIT) if first < completions
        )

    def plus(self, numbers: Iterable[int]) -> "Indexes":
        return Indexes([*self._runs, *((number, number) for number in numbers)])

    def __or__(self, other: "Indexes") -> "Indexes":
        return Indexes(self._runs + other._runs)

    def __contains__(self, number: int) -> bool:
        position = bisect_right(self._runs, (number, _NO_LIMIT))
        return position > 0 and number <= self._runs[position - 1][1]

    def __len__(self) -> int:
        return sum(last - first + 1 for first, last in self._runs)

    def missing_below(self, end: int) -> Iterator[int]:
        start = 0
        for first, last in (*self._runs, (end, end)):
            yield from range(start, min(first, end))
            start = last + 1

    def __str__(self) -> str:
        return ",".join(
            str(first) if first == last else f"{first}{',' if last == first + 1 else '-'}{last}"
            for first, last in self._runs
        )
