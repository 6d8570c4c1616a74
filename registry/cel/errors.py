"""How an expression can fail, in the real server's words."""

from collections.abc import Iterable

_LISTED_ISSUES = 100
_LONGEST_SNIPPET = 16384

Issue = tuple[int, str]  # an offset into the expression, and what is wrong there
NOWHERE = -1  # the offset of what is wrong with the whole


class CompileError(Exception):
    """The expression is refused."""

    @classmethod
    def of(cls, text: str, issues: Iterable[Issue]) -> "CompileError":
        found = list(issues)
        lines = [_point_at(text, *issue) for issue in sorted(found[:_LISTED_ISSUES], key=lambda issue: issue[0])]
        if len(found) > _LISTED_ISSUES:
            lines.append(f"{len(found) - _LISTED_ISSUES} more errors were truncated")
        return cls("compilation failed: " + "\n".join(lines))


class PlanError(CompileError):
    """It is well-typed, but a constant in it has no value."""


class EvalError(Exception):
    """It has no value for this input. `&&`, `||`, `all` and `exists` may still find an answer without it."""


class Cancelled(Exception):
    """It went past a limit, and nothing in the expression can absorb that."""

    def __init__(self, why: str = "") -> None:
        super().__init__("operation cancelled: actual cost limit exceeded" + (why and f" ({why})"))


class OutOfBudget(Exception):
    def __init__(self) -> None:
        super().__init__("validation failed due to running out of cost budget, no further validation rules will be run")


def no_overload() -> EvalError:
    return EvalError("no such overload")


def _point_at(text: str, offset: int, message: str) -> str:
    if offset == NOWHERE:
        return f"ERROR: <input>:-1:0: {message}"
    start = text.rfind("\n", 0, offset) + 1
    line, column = text[start:].partition("\n")[0].replace("\t", " "), offset - start
    heading = f"ERROR: <input>:{text.count(chr(10), 0, offset) + 1}:{column + 1}: {message}"
    if not text or len(line.encode()) > _LONGEST_SNIPPET:
        return heading
    dots = "".join("." if character.isascii() else "\uff0e" for character in line[:column])
    caret = "^" if line[column : column + 1].isascii() else "\uff3e"
    return f"{heading}\n | {line}\n | {dots}{caret}"
