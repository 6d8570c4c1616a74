"""AssignImage, which replaces parts of an image reference."""

import re
from typing import Any, NamedTuple

import pydantic

from ..gocompat.text import quote
from ..meta.objects import Object
from .errors import MutationError
from .mutable import Mutable
from .mutator import BoundMutator, BoundSpec, Parameters
from .walk import MISSING

_DOMAIN = re.compile(r"(\w[\w-]*\.[\w.-]*\w|localhost)(:\d+)?", re.ASCII)
_PATH = re.compile(r"[a-z0-9]+(([._/]|__|-+)[a-z0-9]+)*")
_TAG = re.compile(r":\w[\w.-]{0,127}|@[A-Za-z][A-Za-z0-9]*([-_+.][A-Za-z][A-Za-z0-9]*)*:[0-9A-Fa-f]{32,}", re.ASCII)


class Image(NamedTuple):
    domain: str
    path: str
    tag: str  # with its `:` or `@`, and any digest

    @classmethod
    def parse(cls, reference: str) -> "Image":
        domain, slash, rest = reference.partition("/")
        if not (slash and ("." in domain or ":" in domain or domain == "localhost")):
            domain, rest = "", reference
        path = re.split("[:@]", rest)[0]
        return cls(domain, path, rest[len(path) :])

    def __str__(self) -> str:
        return (self.domain and f"{self.domain}/") + self.path + self.tag


class AssignImageParameters(Parameters):
    assign_domain: str = ""
    assign_path: str = ""
    assign_tag: str = ""

    @property
    def parts(self) -> Image:
        return Image(self.assign_domain, self.assign_path, self.assign_tag)

    @pydantic.model_validator(mode="after")
    def _check(self) -> "AssignImageParameters":
        domain, path, tag = self.parts
        if not any(self.parts):
            raise ValueError("at least one of [assignDomain, assignPath, assignTag] must be set")
        if domain and not _DOMAIN.fullmatch(domain):
            raise ValueError(f"assignDomain {quote(domain)} must be a fully-qualified domain name or localhost")
        if path and not _PATH.fullmatch(path):
            raise ValueError(f"assignPath {quote(path)} must be a valid docker image path")
        if tag and not _TAG.fullmatch(tag):
            raise ValueError(f"assignTag {quote(tag)} must be an image tag or digest starting with ':' or '@'")
        if not domain and Image.parse(path).domain:
            raise ValueError(f"assignDomain must be set if assignPath {quote(path)} starts like a domain")
        return self


class AssignImageSpec(BoundSpec):
    parameters: AssignImageParameters


class AssignImage(BoundMutator[AssignImageSpec]):
    """Replaces the parts that it is given, and fills in no default registry."""

    leaf_type = "string"
    must_terminate = True

    def __init__(self, obj: Object) -> None:
        super().__init__(obj, AssignImageSpec.spec_of(obj))
        self.refuse_changing_a_key()

    def write(self, old: Any, mutable: Mutable) -> Any:
        if old is not MISSING and not isinstance(old, str):
            raise MutationError(f"expected value at AssignImage location {self.path} to be a string")
        present = Image.parse("" if old is MISSING else old)
        return str(Image(*(given or kept for given, kept in zip(self.spec.parameters.parts, present, strict=True))))
