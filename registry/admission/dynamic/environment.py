"""The variables that an expression about a request can use, and compiling one."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ...cel.errors import CompileError
from ...cel.library import withheld_functions
from ...cel.library.authorizer import Authorizer, ResourceCheck
from ...cel.program import Program
from ...cel.types import BOOL, DYN, INT, STRING, TIMESTAMP, Type, list_of, map_of
from ...versions.features import Features


def _object(name: str, strings: str, **others: Type) -> Type:
    return Type(f"kubernetes.{name}", fields=dict.fromkeys(strings.split(), STRING) | others)


_STRINGS, _PAIRS = list_of(STRING), map_of(STRING, STRING)
_KIND = _object("GroupVersionKind", "group version kind")
_RESOURCE = _object("GroupVersionResource", "group version resource")
_REQUEST = _object(
    "AdmissionRequest",
    "subResource requestSubResource name namespace operation",
    kind=_KIND,
    requestKind=_KIND,
    resource=_RESOURCE,
    requestResource=_RESOURCE,
    userInfo=_object("UserInfo", "username uid", groups=_STRINGS, extra=map_of(STRING, _STRINGS)),
    dryRun=BOOL,
    options=DYN,
)
_NAMESPACE = _object(
    "Namespace",
    "",
    metadata=_object(
        "NamespaceMetadata",
        "name generateName namespace UID resourceVersion",
        labels=_PAIRS,
        annotations=_PAIRS,
        creationTimestamp=TIMESTAMP,
        deletionTimestamp=TIMESTAMP,
        deletionGracePeriodSeconds=INT,
        generation=INT,
        finalizers=_STRINGS,
    ),
    spec=_object("NamespaceSpec", "", finalizers=_STRINGS),
    status=_object(
        "NamespaceStatus",
        "phase",
        conditions=list_of(_object("NamespaceCondition", "status type message reason", lastTransitionTime=TIMESTAMP)),
    ),
)
_ALWAYS = {"object": DYN, "oldObject": DYN, "request": _REQUEST, "namespaceObject": _NAMESPACE}
_AUTHORIZERS = {"authorizer": Type(Authorizer.kind), "authorizer.requestResource": Type(ResourceCheck.kind)}


@dataclass(frozen=True)
class Environment:
    params: bool = False
    authorizer: bool = True
    mutation: bool = False
    variables: tuple[tuple[str, Type], ...] | None = None  # those of a policy
    written_in: Features | None = None  # for a new expression; one that is stored may call any function

    @property
    def names(self) -> dict[str, Type]:
        names = _ALWAYS | (_AUTHORIZERS if self.authorizer else {}) | ({"params": DYN} if self.params else {})
        if self.variables is not None:
            names["variables"] = Type("kubernetes.variables", fields=dict(self.variables))
        return names

    def compile(self, text: str, *results: Type) -> Program:
        """With `results`, the expression must have one of those types. Raises CompileError."""
        program = _compile(text, self)
        if results and program.type not in results:
            names = " ".join(result.full_name for result in results)
            wanted = names if len(results) == 1 else f"one of [{names}]"
            raise CompileError(f"must evaluate to {wanted} but got {program.type.full_name}")
        return program

    def for_variable(self) -> "Environment":
        """Even the first of a policy's variables can name `variables`."""
        return replace(self, variables=self.variables or ())

    def with_variable(self, name: str, kind: Type) -> "Environment":
        return replace(self, variables=(*(self.variables or ()), (name, _declarable(kind))))


@lru_cache(maxsize=1024)
def _compile(text: str, environment: Environment) -> Program:
    withheld = withheld_functions(environment.written_in, text) if environment.written_in else frozenset()
    return Program(text, environment.names, mutation=environment.mutation, withheld=withheld)


def _declarable(kind: Type) -> Type:
    """A variable keeps its type only as far as that is made of lists, maps and scalars."""
    if kind.name in ("list", "map"):
        return Type(kind.name, tuple(map(_declarable, kind.params)))
    return DYN if kind.params or kind.name.startswith(("kubernetes.", "net.")) else kind
