"""All of a cluster's mutators, providers and templates, and what they make of an object together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import orjson

from ..meta.objects import Object
from .assign import Assign, AssignMetadata
from .assign_image import AssignImage
from .conflicts import find_conflicts
from .errors import MutationError
from .expansion import ExpansionTemplate, find_cycles
from .external_data import Placeholder, Provider
from .kinds import MutatorId
from .modify_set import ModifySet
from .mutable import Mutable
from .mutator import Mutator
from .walk import Edit

if TYPE_CHECKING:
    from ..egress.dialer import Dialer

MAX_EXPANSION_DEPTH = 30
MAX_GENERATED = 1000
Rule = Mutator[Any] | Provider | ExpansionTemplate
_READERS: dict[str, Callable[[Object], Rule]] = {
    "Assign": Assign,
    "AssignImage": AssignImage,
    "AssignMetadata": AssignMetadata,
    "ModifySet": ModifySet,
    "Provider": Provider.spec_of,
    "ExpansionTemplate": ExpansionTemplate.read,
}


def read_rule(obj: Object) -> Rule:
    """Raises MutationError for what Gatekeeper would refuse."""
    return _READERS[obj["kind"]](obj)


@dataclass(frozen=True)
class Change:
    mutator: MutatorId
    edit: Edit


@dataclass(frozen=True)
class Generated:
    template: str
    mutable: Mutable
    changes: list[Change]


class System:
    """A fixed set of rules, each with its name."""

    def __init__(self, rules: Iterable[tuple[str, Rule]], dialer: "Callable[[], Dialer]") -> None:
        named = sorted(rules, key=lambda pair: pair[0])
        self.mutators = sorted((rule for _, rule in named if isinstance(rule, Mutator)), key=lambda rule: rule.id)
        self.providers = {name: rule for name, rule in named if isinstance(rule, Provider)}
        templates = {name: rule for name, rule in named if isinstance(rule, ExpansionTemplate)}
        self.cycles = dict.fromkeys(find_cycles(templates), "template forms expansion cycle")  # these are skipped
        self.templates = {name: rule for name, rule in templates.items() if name not in self.cycles}
        self._dialer = dialer

    @cached_property
    def conflicts(self) -> dict[MutatorId, str]:
        """The mutators that are skipped, and why."""
        return {
            party: f"the following mutators have conflicting schemas: [{' '.join(map(str, sorted(parties)))}]"
            for party, parties in find_conflicts(self.mutators).items()
        }

    async def mutate(self, mutable: Mutable) -> list[Change]:
        """Change the object in place, and say what changed."""
        changes = self._converge(mutable)
        if any(isinstance(change.edit.new, Placeholder) for change in changes):
            from .providers import fill_placeholders

            await fill_placeholders(mutable.obj, self.providers, self._dialer())
        return changes

    async def look_up(self, provider: str, keys: list[str]) -> Object:
        from .providers import external_data

        return await external_data(self.providers.get(provider), keys, self._dialer())

    async def expand(self, original: Mutable) -> list[Generated]:
        """The mutated objects that this one will make, level by level."""
        generated: list[Generated] = []
        parents = [original]
        for _ in range(MAX_EXPANSION_DEPTH):
            level = [child for parent in parents for child in await self._children(parent)]
            if not level:
                return generated
            generated += level
            if len(generated) > MAX_GENERATED:
                raise MutationError(f"{original} expands to more than {MAX_GENERATED} objects")
            parents = [child.mutable for child in level]
        raise MutationError(f"maximum recursion depth of {MAX_EXPANSION_DEPTH} reached")

    async def _children(self, parent: Mutable) -> list[Generated]:
        made = {name: rule.generate(parent) for name, rule in self.templates.items() if rule.applies_to(parent.gvk)}
        return [Generated(name, child, await self.mutate(child)) for name, child in made.items()]

    def _converge(self, mutable: Mutable) -> list[Change]:
        """Run passes until one ends as it began. What that last pass did cancels out, so it is not reported."""
        changes: list[Change] = []
        for _ in range(len(self.mutators) + 1):
            before = _fingerprint(mutable)
            made = [Change(mutator.id, edit) for mutator in self.mutators for edit in self._run(mutator, mutable)]
            if not made or _fingerprint(mutable) == before:
                return changes
            changes += made
        raise MutationError(f"mutation not converging for {mutable}")

    def _run(self, mutator: Mutator[Any], mutable: Mutable) -> list[Edit]:
        try:
            return mutator.mutate(mutable) if mutator.id not in self.conflicts and mutator.matches(mutable) else []
        except MutationError as error:
            raise MutationError(f"mutator {mutator.id} failed for {mutable}: {error}") from error


def _fingerprint(mutable: Mutable) -> bytes:
    try:
        return orjson.dumps(mutable.obj, default=repr, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError as error:
        raise MutationError(f"mutation nests {mutable} too deeply") from error
