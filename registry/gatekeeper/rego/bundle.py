"""A template's modules as an OPA bundle, moved below a package of its own so that one server can hold many."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import orjson

from ...gocompat.text import quote
from ..errors import RuleError

_TEXT = r'"(?:[^"\\\n]|\\.)*"|`[^`]*`'
_COMMENTS = re.compile(rf"({_TEXT})|#.*")
_PACKAGE = re.compile(r"\A(\s*package\s+)([^\s;]+)")
_GLOBALS = re.compile(
    rf"""{_TEXT}|(?<![\w.])(?:
        import\s+(?P<imported>(?!(?:future|rego)\.|data(?:\.lib\b|\["lib"\]))[^\s;]+)
        | (?P<lib>data(?:\.lib\b|\["lib"\]))
        | (?P<inventory>data(?:\.inventory\b|\["inventory"\]))
        | (?P<other>data\b[\w.]*)
        | (?P<external>external_data(?=\s*\())
    )""",
    re.VERBOSE,
)
_VIOLATION = re.compile(r"(?m)(^|[};]|\bdefault)\s*violation\b")
# OPA cannot call back, so a request without an answer leaves a note, and the query runs again once there is one.
_HOOKS = """package {root}.hooks

import rego.v1

results := [found | some query in input.queries; found := violations(query)]

violations(query) := found if {{
    answers := input.answers
    found := [each | data.{root}.template.violation[each] with input as query with data.answers as answers]
}}

external_data(request) := answer if {{
    key := json.marshal(request)
    trace(concat("", ["{note}", key]))
    answer := data.answers[key]
}}
"""
ASKING = "external_data "
_INVALID = "invalid ConstraintTemplate"


@dataclass(eq=False)
class Bundle:
    name: str  # the same for the same modules
    files: dict[str, str]
    reads_inventory: bool = False
    asks_providers: bool = False

    @classmethod
    def of(cls, rego: str, libs: list[str], version: str) -> "Bundle":
        name = "t" + sha256(orjson.dumps([rego, libs, version])).hexdigest()[:16]
        manifest = {"roots": [f"templates/{name}"], "rego_version": int(version == "v1")}
        bundle = cls(name, {".manifest": orjson.dumps(manifest).decode()})
        bundle.files["hooks.rego"] = _HOOKS.format(root=bundle.root, note=ASKING)
        bundle.files["template.rego"] = bundle._moved(rego, is_lib=False)
        bundle.files |= {f"lib_{index}.rego": bundle._moved(lib, is_lib=True) for index, lib in enumerate(libs)}
        return bundle

    @property
    def root(self) -> str:
        return f"templates.{self.name}"

    @property
    def has_violation_rule(self) -> bool:
        return bool(_VIOLATION.search(self.files["template.rego"]))

    def write(self, parent: Path) -> None:
        (parent / self.name).mkdir()
        for name, text in self.files.items():
            (parent / self.name / name).write_bytes(text.encode())

    def in_own_words(self, message: str) -> str:
        """With the files and packages as the template's author knows them."""
        message = re.sub(rf"[^\s:]*{self.name}/(\w+)\.rego", r"\1", message)
        return message.replace(f"{self.root}.", "").replace(f"bundle {self.name}: ", "")

    def _moved(self, module: str, *, is_lib: bool) -> str:
        """Every line keeps its number. Comments go, or OPA would act on their annotations, as Gatekeeper does not."""
        module = _GLOBALS.sub(self._redirect, _COMMENTS.sub(r"\1", module))
        if not (package := _PACKAGE.match(module)):
            raise RuleError(f"{_INVALID}: rego_parse_error: package expected")
        if is_lib and not package[2].startswith(("lib.", "lib[")):
            raise RuleError(f"{_INVALID}: invalid lib prefix: path data.{package[2]} not found in lib prefixes")
        return f"{package[1]}{self.root}.{package[2] if is_lib else 'template'}{module[package.end() :]}"

    def _redirect(self, found: re.Match[str]) -> str:
        match found.lastgroup:
            case "imported":
                raise RuleError(f"{_INVALID}: invalid import: bad import: {quote(found['imported'])}")
            case "other":
                raise RuleError(f"{_INVALID}: invalid data references: disallowed ref {found[0]}")
            case "lib":
                return f"data.{self.root}.lib"
            case "external":
                self.asks_providers = True
                return f"data.{self.root}.hooks.external_data"
            case "inventory":
                self.reads_inventory = True
        return found[0]
