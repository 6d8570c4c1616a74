"""The `target` of a patch, and the `select` and `reject` of a replacement."""

from functools import cached_property
from typing import Any

from ...registry.meta.selector_syntax import parse_label_selector
from ...registry.meta.selectors import Selector as PairSelector
from ...registry.meta.selectors import SelectorError
from ..errors import ManifestError
from . import collection
from .collection import Facet, Query, Resources
from .model import Model, regex, required_text
from .resources import Id, Resource

_FACETS = {"name": collection.names, "namespace": collection.namespaces, "kind": collection.kinds}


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

    @cached_property
    def _pair_selectors(self) -> tuple[PairSelector, PairSelector]:
        try:
            return parse_label_selector(self.label_selector), parse_label_selector(self.annotation_selector)
        except SelectorError as error:
            raise ManifestError(str(error)) from error

    def fits_pairs(self, resource: Resource) -> bool:
        labels, annotations = self._pair_selectors
        return labels.matches(resource.labels) and annotations.matches(resource.annotations)

    def select(self, resources: Resources) -> list[Resource]:
        return [one for one in self.candidates(resources) if self._fits_a_name(one) and self.fits_pairs(one)]

    def candidates(self, resources: Resources) -> list[Resource]:
        queries = [self._query(facet, part) for part, facet in _FACETS.items() if part in self.patterns]
        for facet, pairs in zip((collection.labels, collection.annotations), self._pair_selectors, strict=True):
            queries += (Query(facet, "=".join(pair)) for pair in pairs.exact().items())
        return resources.candidates(*queries)

    def _query(self, facet: Facet, part: str) -> Query:
        text = required_text(getattr(self, part))
        return Query(facet, text, None if text == getattr(self, part) else self.patterns[part].fullmatch)

    def _fits_a_name(self, resource: Resource) -> bool:
        """The name and the namespace may each be the original or the current one."""
        ends = resource.ids[0], resource.id
        return any(
            self.fits_id(ends[1]._replace(name=one.name, namespace=two.namespace)) for one in ends for two in ends
        )
