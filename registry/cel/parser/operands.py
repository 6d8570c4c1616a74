"""The grammar of an operand: a literal, a name, a call or something in brackets, and the selections after it.

A node is made before its brackets are read, so that an error inside them leaves it with the parts found so far.
"""

from collections.abc import Callable, Iterator

from ..escaping import RESERVED
from ..tree import CALL, LIST, LITERAL, MAP, MESSAGE, NAME, SELECT, Node
from .constants import KEYWORDS, constant
from .cursor import Cursor, Follow, Kinds
from .issues import Issues
from .lexer import BYTES, FLOAT, IDENTIFIER, INT, QUOTED_IDENTIFIER, STRING, UINT

NUMBERS = frozenset((INT, FLOAT))
PRIMARY = NUMBERS.union("[{(.-", KEYWORDS, (UINT, STRING, BYTES, IDENTIFIER))
EXPRESSION = PRIMARY | {"!"}
_ITEM = EXPRESSION | {"?"}
_FIELD_NAME = frozenset((IDENTIFIER, QUOTED_IDENTIFIER))
_FIELD = _FIELD_NAME | {"?"}
_SUFFIX = frozenset(".[")


class Operands:
    def __init__(self, cursor: Cursor, issues: Issues, expression: Callable[[Follow], Node]) -> None:
        self._cursor, self._issues, self._expression = cursor, issues, expression

    def member(self, follow: Follow) -> Node:
        cursor, chained = self._cursor, follow.may_be(_SUFFIX)
        node = self._primary(chained)
        with cursor.rule(follow):
            while cursor.token.kind in _SUFFIX:
                if cursor.token.kind == "[":
                    node = Node(CALL, cursor.take().position, "_[_]", (node,))
                    self._index(node, follow)
                elif cursor.peek().kind == IDENTIFIER and cursor.peek(2).kind == "(":
                    cursor.take()
                    name = cursor.take().text
                    node = Node(CALL, cursor.take().position, name, (node,), member=True)
                    self._arguments(node, follow)
                else:
                    node = self._select(node, chained)
        return node

    def _select(self, holder: Node, follow: Follow) -> Node:
        self._cursor.require(1, _FIELD)
        position, is_optional = self._cursor.take().position, self._cursor.take_if("?")
        field = self._field_name(follow)
        if is_optional:
            return Node(CALL, position, "_?._", (holder, field))
        return Node(SELECT, position, field.value, (holder,))

    def _field_name(self, follow: Follow) -> Node:
        position = self._cursor.token.position
        with self._cursor.rule(follow):
            self._cursor.sync(_FIELD_NAME)
            self._cursor.require(0, _FIELD_NAME)
            if (name := self._cursor.take()).kind == QUOTED_IDENTIFIER:
                return self._issues.refuse(position, "unsupported syntax: '`'")
            return Node(LITERAL, position, value=name.text)
        return self._issues.refuse(position, "unsupported ident kind")

    def _index(self, node: Node, follow: Follow) -> None:
        self._cursor.sync(_ITEM, "index")
        if self._cursor.take_if("?"):
            node.name = "_[?_]"
        node.parts += (self._expression(follow.must_be("]")),)
        self._close("]", follow, "index")

    def _arguments(self, node: Node, follow: Follow) -> None:
        self._cursor.sync(EXPRESSION | {")"}, node.member)
        if self._cursor.token.kind in EXPRESSION:
            inside = follow.must_be(",", ")")
            arguments = [self._expression(inside)]
            while self._cursor.take_if(","):
                arguments.append(self._expression(inside))
            node.parts += tuple(arguments)
        self._close(")", follow, node.member)

    def _close(self, bracket: str, follow: Follow, place: object) -> None:
        self._cursor.expect(bracket, follow.directly | _SUFFIX, place)

    def _primary(self, follow: Follow) -> Node:
        cursor, position = self._cursor, self._cursor.token.position
        node = Node(LITERAL, position)
        with cursor.rule(follow):
            cursor.require(0, PRIMARY)
            if cursor.take_if("("):
                node = self._expression(follow.must_be(")"))
                self._close(")", follow, "group")
            elif cursor.take_if("["):
                node = Node(LIST, position)
                self._list(node, follow)
            elif cursor.take_if("{"):
                node = Node(MAP, position)
                self._entries(node, _ITEM, self._item, follow)
            elif cursor.token.kind in (".", IDENTIFIER):
                node = self._name()
                if node.kind == CALL:
                    self._arguments(node, follow)
                elif node.kind == MESSAGE:
                    self._entries(node, _FIELD, self._field, follow)
            else:
                node = self._literal()
        return node

    def _name(self) -> Node:
        """A variable; or a function or a message's type, with the bracket that opens it."""
        cursor, start = self._cursor, self._cursor.token
        if start.kind == ".":
            cursor.require(1, frozenset([IDENTIFIER]))
        root = "." * cursor.take_if(".")
        if length := self._message_name_length():
            name = root + "".join(cursor.take().text for _ in range(length))
            return Node(MESSAGE, cursor.take().position, name)
        word = cursor.take()
        if word.text in RESERVED:
            self._issues.refuse(start.position, f"reserved identifier: {word.text}")
        if cursor.token.kind == "(":
            return Node(CALL, cursor.take().position, root + word.text)
        return Node(LITERAL, start.position) if word.text in RESERVED else Node(NAME, word.position, root + word.text)

    def _message_name_length(self) -> int:
        """The number of tokens in `a.b.C`, if that is here and a `{` follows it."""
        peek, length = self._cursor.peek, 1
        while peek(length).kind == "." and peek(length + 1).kind == IDENTIFIER:
            length += 2
        return length if peek(length).kind == "{" else 0

    def _literal(self) -> Node:
        position = self._cursor.token.position
        if self._cursor.token.kind == "-":
            self._cursor.require(1, NUMBERS)
        sign = -1 if self._cursor.take_if("-") else 1
        try:
            return Node(LITERAL, position, value=constant(self._cursor.take(), sign))
        except ValueError as error:
            return self._issues.refuse(position, str(error))

    def _list(self, node: Node, follow: Follow) -> None:
        inside = follow.must_be(",", "]")
        self._cursor.sync(_ITEM | {",", "]"})
        items = [self._item(inside) for _ in self._rounds(_ITEM)]
        node.parts = tuple(item for item, _ in items)
        node.value = frozenset(index for index, (_, is_optional) in enumerate(items) if is_optional)
        self._close_collection("]", follow, node)

    def _entries(self, node: Node, first: Kinds, key: Callable[[Follow], tuple[Node, bool]], follow: Follow) -> None:
        inside, parts, optional = follow.must_be(",", "}"), list[Node](), set()
        self._cursor.sync(first | {",", "}"})
        with self._cursor.rule(inside):
            for _ in self._rounds(first):
                name, is_optional = key(inside.must_be(":"))
                self._cursor.expect(":", then=EXPRESSION, place=node.kind)
                parts += (name, self._expression(inside))
                if is_optional:
                    optional.add(len(parts) - 1)
        node.parts, node.value = tuple(parts), frozenset(optional)
        self._close_collection("}", follow, node)

    def _rounds(self, first: Kinds) -> Iterator[None]:
        """One for each item of a collection. A trailing comma is left."""
        if self._cursor.token.kind in first:
            yield
            while self._cursor.peek().kind in first and self._cursor.take_if(","):
                yield

    def _close_collection(self, bracket: str, follow: Follow, node: Node) -> None:
        self._cursor.sync(frozenset((",", bracket)), node.kind)
        self._cursor.take_if(",")
        self._close(bracket, follow, node.kind)

    def _item(self, follow: Follow) -> tuple[Node, bool]:
        is_optional = self._cursor.take_if("?")
        return self._expression(follow), is_optional

    def _field(self, follow: Follow) -> tuple[Node, bool]:
        is_optional = self._cursor.take_if("?")
        name = self._field_name(follow)
        name.position = self._cursor.token.position  # an error about a field points at its colon
        return name, is_optional
