"""What is wrong with an expression's text. Parsing goes on after a fault, so there may be many."""

from typing import NoReturn

from ..errors import CompileError, Issue
from ..tree import LITERAL, Node

MAX_DEPTH = 250
_MAX_SYNTAX_ERRORS = 100


class Issues:
    def __init__(self, text: str) -> None:
        self._text = text
        self._found: list[Issue] = []
        self._syntax_errors = 0

    def refuse(self, position: int, message: str) -> Node:
        """Returns a stand-in for what was refused."""
        self._found.append((position, message))
        return Node(LITERAL, position)

    def syntax_error(self, position: int, message: str) -> None:
        self._syntax_errors += 1
        self.refuse(position, f"Syntax error: {message}")
        if self._syntax_errors > _MAX_SYNTAX_ERRORS:
            self.raise_any()

    def give_up(self, position: int, message: str) -> NoReturn:
        raise CompileError.of(self._text, [*self._found, (position, message)])

    def raise_any(self) -> None:
        if self._found:
            raise CompileError.of(self._text, self._found)
