"""All that one version's schema compiles to. Versions and clusters with the same schema share it."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import orjson

from ..meta.objects import Object
from ..schema.structural.ownership import resource_node
from ..schema.structural.structure import EMBEDDED, LIST_TYPE, RULES, Schema

if TYPE_CHECKING:
    from ..cel.validator import RuleValidator


class CompiledSchema:
    def __init__(self, text: bytes) -> None:
        self.root = Schema(orjson.loads(text))
        self.node = resource_node(self.root)
        # Searching the text is far quicker than walking the tree, and a false match only costs a needless pass.
        self.has_defaults = b'"default":' in text
        self.has_embedded = EMBEDDED.encode() in text
        self.has_list_types = LIST_TYPE.encode() in text
        self._mentions_rules = RULES.encode() in text

    @cached_property
    def rules(self) -> "RuleValidator | None":
        if not self._mentions_rules:
            return None
        from ..cel.validator import RuleValidator

        return RuleValidator(self.root.source) or None


_compiled = lru_cache(maxsize=256)(CompiledSchema)


def compile_schema(source: Object) -> CompiledSchema:
    return _compiled(orjson.dumps(source))
