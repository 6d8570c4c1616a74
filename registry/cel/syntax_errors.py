"""The parser's complaints, in the words of the real server's parser. That one goes on, and may find more."""

import re

from .errors import CompileError, Issue

_REPORT = re.compile(r"ERROR: <input>:(\d+):(\d+): (.*?)(?: \[[A-Z_]+\])?$", re.MULTILINE)
_TOKEN = re.compile(r"""\.?\d+\b|\w+|"[^"\n]*"|'[^'\n]*'|&&|\|\||[<>=!]=|\S""")
_STARTS_OPERAND = re.compile(r"""\s*[-\w\[{(.!'"]""")
_CLOSING = re.compile(r"(?:expected|.* expecting) '([)\]}:])'.*")
_OPERAND = (
    "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}"
)
_OTHER_FAULTS = {
    r"has\(\) argument must be a field selection": "invalid argument to has() macro",
    r"map\(\) variable name must be a simple identifier": "argument is not an identifier",
    r".* variable name must be a simple identifier": "argument must be a simple name",
    r"Syntax error: (invalid \w+ literal)": r"\1",
}


def reworded(text: str, report: str) -> CompileError:
    found = _REPORT.search(report)
    if found is None:  # a limit, which has no position
        return CompileError(f"compilation failed: {report.partition(': ')[2].rpartition(' [')[0]}")
    lines_before = text.split("\n")[: int(found[1]) - 1]
    offset = sum(len(line) + 1 for line in lines_before) + int(found[2]) - 1
    return CompileError.of(text, _issues(text, offset, found[3]))


def _issues(text: str, offset: int, message: str) -> list[Issue]:
    for pattern, wording in _OTHER_FAULTS.items():
        if known := re.fullmatch(pattern, message):
            return [(offset, known.expand(wording))]
    if not message.startswith("Syntax error: "):
        return [(offset, message)]
    faults = _faults(text, offset, message.removeprefix("Syntax error: "))
    return [(at, f"Syntax error: {fault}") for at, fault in faults]


def _faults(text: str, offset: int, message: str) -> list[Issue]:
    token = _token_at(text, offset)
    if token in ("=", "&", "|") or message == "unexpected character":
        end = offset + (2 if token in "=&|" else 1)  # half an operator takes the next character with it
        after = _TOKEN.search(text, end) if text[offset - 1 : offset] != "=" else None
        skipped = (offset, f"token recognition error at: '{text[offset:end]}'")
        return [skipped, _leftover(text, after.start())] if after and offset else [skipped]
    if message == "unexpected token after expression":
        return [_leftover(text, offset)]
    if message == "unexpected token" or message.endswith("expecting expression"):
        fault = "extraneous" if _STARTS_OPERAND.match(text, offset + len(token)) else "mismatched"
        return [(offset, f"{fault} input '{token}' expecting {_OPERAND}")]
    if message == "expected identifier after '.'":
        return [(offset, f"no viable alternative at input '.{token.removesuffix('<EOF>')}'")]
    if closing := _CLOSING.fullmatch(message):
        if closing[1] == ":":
            return [(offset, f"mismatched input '{token}' expecting ':'")]
        return [(offset, f"missing '{closing[1]}' at '{token}'")]
    return [(offset, message)]


def _token_at(text: str, offset: int) -> str:
    found = _TOKEN.search(text, offset)
    return found[0] if found else "<EOF>"


def _leftover(text: str, offset: int) -> Issue:
    token = _token_at(text, offset)
    fault = "mismatched" if text[offset + len(token) :].strip() else "extraneous"
    return offset, f"{fault} input '{token}' expecting <EOF>"
