"""The types of expressions, and how the checker infers them."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field

from .errors import CompileError

_LARGEST = 500  # a few macros in a row can double a type's size each
_DEEPEST = 255  # a little more than one literal can nest, and within Python's stack


@dataclass(slots=True, unsafe_hash=True)
class Type:
    name: str  # that of a type variable starts with "_"
    params: "tuple[Type, ...]" = ()
    fields: "Mapping[str, Type] | None" = field(default=None, compare=False)  # for an object
    bound: int = field(default=0, compare=False)  # the most items or bytes that a value can have
    weight: int = field(default=1, compare=False)
    height: int = field(default=1, compare=False)
    is_settled: bool = field(default=True, compare=False)  # there is no variable in it

    def __post_init__(self) -> None:
        self.is_settled = not self.is_variable
        for param in self.params:
            self.weight += param.weight
            self.height = max(self.height, param.height + 1)
            self.is_settled &= param.is_settled
        if self.weight > _LARGEST or self.height > _DEEPEST:
            limits = f"{_LARGEST} parts or {_DEEPEST} levels"
            raise CompileError(f"compilation failed: kubesim takes no type with more than {limits}")

    def __str__(self) -> str:
        name = _SHOWN_AS.get(self.name, self.name)
        return f"{name}({', '.join(map(str, self.params))})" if self.params else name

    @property
    def full_name(self) -> str:
        return f"{self.name}({', '.join(param.full_name for param in self.params)})" if self.params else self.name

    @property
    def is_variable(self) -> bool:
        return self.name[0] == "_"

    @property
    def is_open(self) -> bool:
        """Whether any value may turn up here."""
        return self.name in _OPEN


BOOL, INT, UINT, DOUBLE, STRING, BYTES = map(Type, ("bool", "int", "uint", "double", "string", "bytes"))
NULL, DYN, ERROR, ANY = map(Type, ("null_type", "dyn", "!error!", "google.protobuf.Any"))
TIMESTAMP, DURATION = Type("google.protobuf.Timestamp"), Type("google.protobuf.Duration")
OPTIONAL = "optional_type"

_SHOWN_AS = {NULL.name: "null", ANY.name: "any", TIMESTAMP.name: "timestamp", DURATION.name: "duration"}
_OPEN = frozenset(kind.name for kind in (DYN, ERROR, ANY))
_NEVER_NULL = frozenset(("bool", "int", "uint", "double", "string", "bytes", "list", "map", "type"))


def list_of(item: Type, bound: int = 0) -> Type:
    return Type("list", (item,), bound=bound)


def map_of(key: Type, value: Type, bound: int = 0) -> Type:
    return Type("map", (key, value), bound=bound)


def optional_of(value: Type) -> Type:
    return Type(OPTIONAL, (value,))


class Inference:
    """What is known so far about the type variables of one expression."""

    def __init__(self) -> None:
        self._known: dict[str, Type] = {}
        self._trial: dict[str, Type] = {}
        self._numbers = itertools.count()

    def variable(self) -> Type:
        return Type(f"_var{next(self._numbers)}")

    def instantiate(self, kind: Type, fresh: dict[str, Type]) -> Type:
        """A signature's type with variables of its own, which `fresh` shares among the signature's types."""
        if kind.is_variable:
            return fresh.get(kind.name) or fresh.setdefault(kind.name, self.variable())
        if kind.is_settled:
            return kind
        return Type(kind.name, tuple([self.instantiate(param, fresh) for param in kind.params]))

    def resolve(self, kind: Type, *, finally_: bool = False) -> Type:
        """With what is known filled in. Finally, what is still unknown is dyn."""
        if kind.is_variable:
            known = self._find(kind)
            return self.resolve(known, finally_=finally_) if known else DYN if finally_ else kind
        if kind.is_settled:
            return kind
        return Type(kind.name, tuple([self.resolve(param, finally_=finally_) for param in kind.params]))

    def fits(self, given: tuple[Type, ...], wanted: tuple[Type, ...]) -> bool:
        """Whether each type can stand for its partner. Only if all can is what that implies remembered."""
        fitting = len(given) == len(wanted) and all(map(self._fits, given, wanted))
        if fitting:
            self._known |= self._trial
        self._trial.clear()
        return fitting

    def _find(self, variable: Type) -> Type | None:
        return self._trial.get(variable.name) or self._known.get(variable.name)

    def _fits(self, given: Type, wanted: Type) -> bool:
        if wanted.is_variable:
            if self._bind(wanted, given):
                return True
            if self._find(wanted):
                return False
        if given.is_variable:
            return self._bind(given, wanted)
        if given.name == wanted.name:
            return given.name == "type" or all(map(self._fits, given.params, wanted.params))
        if given.is_open or wanted.is_open:
            return True
        return NULL.name in (given.name, wanted.name) and _NEVER_NULL.isdisjoint((given.name, wanted.name))

    def _bind(self, variable: Type, kind: Type) -> bool:
        known = self._find(variable)
        if kind in (variable, known):
            return True
        if known:
            if not self._fits(kind, known):
                return False
            kind = more_general(kind, known)
        if self._mentions(kind, variable):
            return known is not None
        self._trial[variable.name] = kind
        return True

    def _mentions(self, kind: Type, variable: Type) -> bool:
        if kind.is_settled:
            return False
        if kind.is_variable and kind != variable and (known := self._find(kind)):
            return self._mentions(known, variable)
        return kind == variable or any(self._mentions(param, variable) for param in kind.params)


def more_general(left: Type, right: Type) -> Type:
    return left if _covers(left, right) else right


def _covers(left: Type, right: Type) -> bool:
    if left in (DYN, ANY) or left.is_variable:
        return True
    return left.name == right.name and (left.name == "type" or all(map(_covers, left.params, right.params)))
