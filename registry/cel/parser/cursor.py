"""Reads tokens, and gets past a syntax error as ANTLR does, since the real server lists every error that it then finds.

One stray token is dropped, and one missing token is taken as read. Anything worse ends the rule that was being parsed,
and tokens are skipped up to one that an enclosing rule can use. Until a token fits again, nothing more is reported.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..errors import NOWHERE
from .issues import Issues
from .lexer import BYTES, END, FLOAT, IDENTIFIER, INT, QUOTED_IDENTIFIER, STRING, UINT, Token, tokenize

Kinds = frozenset[str]

_MAX_RECOVERIES, _MAX_SKIPPED = 30, 256
# Messages list what was expected in this order.
_SYMBOLS = (*"[]{}().,-!?:", "true", "false", "null")
_NAMES = (END, FLOAT, INT, UINT, STRING, BYTES, IDENTIFIER, QUOTED_IDENTIFIER)
_BLANKS = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})


class Follow(NamedTuple):
    """The tokens that may come after a rule."""

    directly: Kinds
    eventually: Kinds  # once any number of the enclosing rules have ended

    def must_be(self, *kinds: str) -> "Follow":
        return Follow(frozenset(kinds), self.eventually.union(kinds))

    def may_be(self, kinds: Kinds) -> "Follow":
        return Follow(self.directly | kinds, self.eventually | kinds)


class _Stuck(Exception):
    """The rule cannot go on. The argument tells this place in the grammar from others."""


class Cursor:
    def __init__(self, text: str, issues: Issues) -> None:
        self._issues = issues
        self._ahead = list(tokenize(text, issues))[::-1]
        self.token = self._ahead.pop()
        self._recovering = False
        self._recoveries = 0
        self._stuck_at: Token | None = None
        self._stuck_in: set[object] = set()

    def peek(self, distance: int = 1) -> Token:
        """Never look past the end."""
        return self._ahead[-distance] if self._ahead and distance else self.token

    def take(self) -> Token:
        """The current token, which is known to fit."""
        self._recovering, self._stuck_at = False, None
        return self._skip()

    def take_if(self, kind: str) -> bool:
        return self.token.kind == kind and bool(self.take())

    def expect(self, kind: str, then: Kinds, place: object = None) -> None:
        """Takes a token of this kind. If one of `then` is here already, it was only left out."""
        if self.take_if(kind):
            return
        self._count_recovery()
        if self._drop_stray(frozenset([kind])):
            self.take()
        elif self.token.kind in then:
            self._report(self.token, f"missing {_listed({kind})} at {_shown(self.token)}")
        else:
            raise self._mismatch(frozenset([kind]), place)

    def sync(self, kinds: Kinds, place: object = None) -> None:
        """Before a choice: makes sure that one of these is here."""
        if not (self.token.kind in kinds or self._recovering or self._drop_stray(kinds)):
            raise self._mismatch(kinds, place)

    def skip_to(self, kinds: Kinds, follow: Follow) -> None:
        """After a round of a loop: drops whatever stands before one of these."""
        if self.token.kind not in kinds:
            self._report_stray(kinds)
            while self.token.kind not in kinds and self.token.kind not in follow.eventually:
                self._skip()

    def require(self, distance: int, kinds: Kinds) -> None:
        """For a choice that is made by this token, or by the one after it."""
        if (last := self.peek(distance)).kind in kinds:
            return
        read = self.token.text + (last.space + last.text) * distance
        if keyword := re.fullmatch(".(true|false|null)", read):
            self._report(last, f"mismatched input '{keyword[1]}' expecting IDENTIFIER")
        else:
            self._report(last, f"no viable alternative at input '{read.translate(_BLANKS)}'")
        raise _Stuck((kinds, None))

    @contextmanager
    def rule(self, follow: Follow) -> Iterator[None]:
        """An error that cannot be mended ends the block, and parsing resumes after it."""
        try:
            yield
        except _Stuck as stuck:
            self._count_recovery()
            self._resume(stuck.args[0], follow)

    def _resume(self, place: object, follow: Follow) -> None:
        if self._stuck_at is self.token and place in self._stuck_in:  # or it would fail here for ever
            self._skip()
        self._stuck_in = (self._stuck_in if self._stuck_at else set()) | {place}
        self._stuck_at = self.token
        for _ in range(_MAX_SKIPPED + 1):
            if self.token.kind in follow.eventually:
                return
            self._skip()
        self._issues.give_up(NOWHERE, f"error recovery token lookahead limit exceeded: {_MAX_SKIPPED}")

    def _skip(self) -> Token:
        skipped = self.token
        if self._ahead:
            self.token = self._ahead.pop()
        return skipped

    def _drop_stray(self, kinds: Kinds) -> bool:
        if is_stray := self.peek().kind in kinds:
            self._report_stray(kinds)
            self.take()
        return is_stray

    def _count_recovery(self) -> None:
        self._recoveries += 1
        if self._recoveries > _MAX_RECOVERIES:
            why = f"Syntax error: error recovery attempt limit exceeded: {_MAX_RECOVERIES}"
            self._issues.give_up(self.token.position, why)

    def _mismatch(self, kinds: Kinds, place: object) -> _Stuck:
        self._report(self.token, f"mismatched input {_shown(self.token)} expecting {_listed(kinds)}")
        return _Stuck((kinds, place))

    def _report_stray(self, kinds: Kinds) -> None:
        self._report(self.token, f"extraneous input {_shown(self.token)} expecting {_listed(kinds)}")

    def _report(self, token: Token, message: str) -> None:
        if not self._recovering:
            self._recovering = True
            self._issues.syntax_error(token.position, message)


def _shown(token: Token) -> str:
    return f"'{token.text.translate(_BLANKS) or END}'"


def _listed(kinds: Kinds | set[str]) -> str:
    names = [f"'{kind}'" for kind in _SYMBOLS if kind in kinds] + [kind for kind in _NAMES if kind in kinds]
    return names[0] if len(names) == 1 else "{" + ", ".join(names) + "}"
