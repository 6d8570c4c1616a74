"""What some constraints say of an object, and of those that it expands to."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ...meta.objects import Object
from ..errors import RuleError
from ..rego.server import Inventory
from ..system import System
from .constraint import Constraint, Policy
from .review import Review, Violation


@dataclass(frozen=True)
class Judge:
    point: str  # of enforcement
    constraints: list[Constraint]
    system: System
    inventory: Callable[[], Awaitable[Inventory]]

    async def review(self, review: Review) -> list[Violation]:
        """Raises MutationError if the object cannot be expanded."""
        generated = await self.system.expand(review.subjects[0]) if self.system.templates else []
        violations = await self._violations(review)
        for child in generated:
            override = self.system.templates[child.template].enforcement_action
            violations += (
                found._replace(
                    message=f"[Implied by {child.template}] {found.message}", action=override or found.action
                )
                for found in await self._violations(Review.of_object(child.mutable, review.request["operation"]))
            )
        return sorted(violations)

    async def look_up(self, provider: str, keys: list[str]) -> Object:
        return await self.system.look_up(provider, keys)

    async def _violations(self, review: Review) -> list[Violation]:
        violations = []
        matching: dict[Policy, list[Constraint]] = defaultdict(list)
        for constraint in self.constraints:
            try:
                if constraint.applies_at(self.point) and constraint.matches(review):
                    matching[constraint.policy].append(constraint)
            except RuleError as error:
                violations.append(constraint.violation(str(error), self.point))
        for policy, constraints in matching.items():
            results = await policy.messages(review, [constraint.obj for constraint in constraints], self)
            for constraint, messages in zip(constraints, results, strict=True):
                violations += (constraint.violation(message, self.point) for message in messages)
        return violations
