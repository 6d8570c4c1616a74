"""CEL's grammar, by recursive descent: operators here, and what they apply to in `operands`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import NOWHERE
from ..tree import CALL, LITERAL, Node
from .cursor import Cursor, Follow
from .issues import MAX_DEPTH, Issues
from .lexer import END, Token
from .operands import EXPRESSION, NUMBERS, PRIMARY, Operands

_RELATIONS = frozenset(("==", "!=", "<", "<=", ">", ">=", "in"))
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}
_OPERATORS = _RELATIONS.union(_PRECEDENCE, ("&&", "||"))
_CONDITION = _OPERATORS | {"?"}
BINARY = {symbol: f"_{symbol}_" for symbol in _OPERATORS} | {"in": "@in"}


class Parser:
    """Each rule is told what may follow it, which matters only after an error. Macros are left as calls."""

    def __init__(self, text: str, issues: Issues) -> None:
        self._issues = issues
        self._cursor = Cursor(text, issues)
        self._operands = Operands(self._cursor, issues, self._expression)
        self._depths: Counter[str] = Counter()

    def parse(self) -> Node:
        follow = Follow(frozenset([END]), frozenset([END]))
        tree = self._expression(follow)
        with self._cursor.rule(follow):
            self._cursor.expect(END, then=frozenset())
        return tree

    def _expression(self, follow: Follow) -> Node:
        with self._nested("expression"), self._cursor.rule(follow):
            node = self._logic("||", follow.may_be(_CONDITION))
            if self._cursor.token.kind == "?":
                node = Node(CALL, self._cursor.take().position, "_?_:_", (node,))
                node.parts += (self._logic("||", follow.must_be(":").may_be(_OPERATORS)),)
                self._cursor.expect(":", then=EXPRESSION)
                node.parts += (self._expression(follow),)
        return node

    def _logic(self, symbol: str, follow: Follow) -> Node:
        terms, operators = list[Node](), list[Token]()
        while True:
            terms.append(self._logic("&&", follow) if symbol == "||" else self._relation(follow))
            if self._cursor.token.kind != symbol:
                return _balanced(terms, operators)
            operators.append(self._cursor.take())

    def _relation(self, follow: Follow) -> Node:
        with self._nested("relation"):
            node = self._arithmetic(follow)
            while self._cursor.token.kind in _RELATIONS:
                with self._nested("relation"):
                    node = _binary(self._cursor.take(), node, self._arithmetic(follow))
        return node

    def _arithmetic(self, follow: Follow, tighter_than: int = 0) -> Node:
        with self._nested("arithmetic"):
            node = self._unary(follow)
            while (precedence := _PRECEDENCE.get(self._cursor.token.kind, 0)) > tighter_than:
                node = _binary(self._cursor.take(), node, self._arithmetic(follow, precedence))
        return node

    def _unary(self, follow: Follow) -> Node:
        node = Node(LITERAL, self._cursor.token.position)
        with self._cursor.rule(follow):
            self._cursor.sync(EXPRESSION)
            self._cursor.require(0, EXPRESSION)
            first = self._cursor.token
            count = self._negations(follow) if first.kind == "!" else self._minuses()
            node = self._operands.member(follow)
            if count % 2:
                node = Node(CALL, first.position, f"{first.kind}_", (node,))
        return node

    def _negations(self, follow: Follow) -> int:
        count = 0
        while self._cursor.take_if("!"):
            count += 1
            self._cursor.skip_to(EXPRESSION, follow)
        return count

    def _minuses(self) -> int:
        """A single one before a number is left, as its sign."""
        count = 0
        while self._cursor.token.kind == "-" and (count or self._cursor.peek().kind not in NUMBERS):
            self._cursor.require(1, PRIMARY)
            self._cursor.take()
            count += 1
        return count

    @contextmanager
    def _nested(self, rule: str) -> Iterator[None]:
        self._depths[rule] += 1
        if self._depths[rule] > MAX_DEPTH:
            self._issues.give_up(NOWHERE, f"expression recursion limit exceeded: {MAX_DEPTH}")
        yield
        self._depths[rule] -= 1


def _binary(operator: Token, left: Node, right: Node) -> Node:
    return Node(CALL, operator.position, BINARY[operator.kind], (left, right))


def _balanced(terms: list[Node], operators: list[Token]) -> Node:
    """So that a chain of `&&` or `||` may be of any length."""
    if not operators:
        return terms[0]
    middle = len(operators) // 2
    left = _balanced(terms[: middle + 1], operators[:middle])
    return _binary(operators[middle], left, _balanced(terms[middle + 1 :], operators[middle + 1 :]))
