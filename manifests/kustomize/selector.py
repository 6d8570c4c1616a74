"""The `target` of a patch, and the `select` and `reject` of a replacement."""

from functools import cached_property
from typing import Any

from ...registry.meta.selector_syntax import parse_label_selector
from ...registry.meta.selectors import SelectorError
from ..errors import ManifestError
from .model import Model, regex
from .resources import Id, Resource


class Selector(Model):
    """The parts of the ID are regular expressions that must fit entirely."""

    group: str = ""
    version: str = ""
    kind: str = ""
    namespace: str = ""
    name: str = ""
    label_selector: str = ""
    annotation_selector: str = ""

    @cached_property
    def patterns(self) -> dict[str, Any]:
        return {part: regex(getattr(self, part)) for part in Id._fields if getattr(self, part)}

    def fits_id(self, candidate: Id) -> bool:
        return all(pattern.fullmatch(getattr(candidate, part)) for part, pattern in self.patterns.items())

    def fits_pairs(self, resource: Resource) -> bool:
        try:
            labels, annotations = map(parse_label_selector, (self.label_selector, self.annotation_selector))
        except SelectorError as error:
            raise ManifestError(str(error)) from error
        return labels.matches(resource.labels) and annotations.matches(resource.annotations)

    def select(self, resources: list[Resource]) -> list[Resource]:
        return [resource for resource in resources if self._fits_a_name(resource) and self.fits_pairs(resource)]

    def _fits_a_name(self, resource: Resource) -> bool:
        """The name and the namespace may each be the original or the current one."""
        ends = resource.ids[0], resource.id
        return any(
            self.fits_id(ends[1]._replace(name=one.name, namespace=two.namespace)) for one in ends for two in ends
        )
