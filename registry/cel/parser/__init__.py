"""Text to tree: the lexer, then the grammar, then the macros. Errors and limits are those of cel-go."""

from functools import lru_cache
from itertools import islice

from ..errors import NOWHERE, CompileError
from ..recursion import however_deep
from ..tree import Node
from .grammar import Parser
from .issues import Issues
from .macros import Expander

MAX_LENGTH = 100_000
_MAX_NODES = 10_000


@lru_cache(maxsize=2048)
@however_deep
def parse(text: str, *, bindings: bool = False, sorting: bool = True) -> Node:
    """The tree is shared, so never change it. The options make macros of `cel.bind` and `sortBy`.

    Raises CompileError.
    """
    issues = Issues(text)
    if len(text) > MAX_LENGTH:
        issues.give_up(NOWHERE, f"expression code point size exceeds limit: size: {len(text)}, limit {MAX_LENGTH}")
    tree = Expander(issues, bindings=bindings, sorting=sorting).expand(Parser(text, issues).parse())
    issues.raise_any()
    # Count no further than the limit: each `optMap` in a chain doubles the tree.
    if next(islice(tree.walk(), _MAX_NODES, None), None):
        raise CompileError(f"compilation failed: kubesim takes no expression with more than {_MAX_NODES} parts")
    return tree
