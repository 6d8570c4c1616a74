"""The parser's complaints, in the words of the real server's parser where the two stop at the same place."""

import re

from .errors import CompileError, Issue

_REPORT = re.compile(r"ERROR: <input>:(\d+):(\d+): (.*?)(?: \[[A-Z_]+\])?$", re.MULTILINE)
_TOKEN = re.compile(r"""\w+|"[^"\n]*"|'[^'\n]*'|&&|\|\||[<>=!]=|\S""")
_OPERAND = (
    "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}"
)
_MACRO_FAULTS = {
    "has() argument must be a field selection": "invalid argument to has() macro",
}


def reworded(text: str, report: str) -> CompileError:
    found = _REPORT.search(report)
    if found is None:  # a limit, which has no position
        return CompileError(f"compilation failed: {report.partition(': ')[2].rpartition(' [')[0]}")
    lines_before = text.split("\n")[: int(found[1]) - 1]
    offset = sum(len(line) + 1 for line in lines_before) + int(found[2]) - 1
    return CompileError.of(text, _issues(text, offset, found[3]))


def _issues(text: str, offset: int, message: str) -> list[Issue]:
    if not message.startswith("Syntax error: "):
        if message.endswith("variable name must be a simple identifier"):
            message = "argument must be a simple name"
        return [(offset, _MACRO_FAULTS.get(message, message))]
    faults = _faults(text, offset, message.removeprefix("Syntax error: "))
    return [(at, f"Syntax error: {fault}") for at, fault in faults]


def _faults(text: str, offset: int, message: str) -> list[Issue]:
    token = _token_at(text, offset)
    if token in ("=", "&", "|"):  # half an operator: it is skipped, with the character after it
        skipped = [(offset, f"token recognition error at: '{text[offset : offset + 2]}'")]
        after = _TOKEN.search(text, offset + 2)
        return skipped + ([_leftover(text, after.start())] if after else [])
    if message == "unexpected token after expression":
        return [_leftover(text, offset)]
    if message.endswith("expecting expression"):
        return [(offset, f"mismatched input '{token}' expecting {_OPERAND}")]
    if message == "expected identifier after '.'":
        return [(offset, f"no viable alternative at input '.{token.removesuffix('<EOF>')}'")]
    return [(offset, message)]


def _token_at(text: str, offset: int) -> str:
    found = _TOKEN.search(text, offset)
    return found[0] if found else "<EOF>"


def _leftover(text: str, offset: int) -> Issue:
    token = _token_at(text, offset)
    fault = "mismatched" if text[offset + len(token) :].strip() else "extraneous"
    return offset, f"{fault} input '{token}' expecting <EOF>"
