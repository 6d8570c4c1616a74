"""Finds `opa`, and has it check a bundle without the built-in functions that reach out."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL, PIPE

import orjson

from ...meta.objects import Object, dig
from ..errors import NoEngine, RuleError
from .bundle import Bundle

START_SECONDS = 60
INSTALL = "`conda install -c conda-forge opa` or `brew install opa`"
_OFFLINE = ("http.send", "net.lookup_ip_addr", "json.match_schema", "json.verify_schema")  # a schema's $ref is fetched


def find_opa() -> str:
    if sys.platform == "win32":
        raise NoEngine("Rego templates need Linux or macOS; CEL templates work everywhere")
    if not (found := shutil.which("opa")):
        raise NoEngine(f"a Rego template needs the program `opa`, 1.0 or later, on the PATH: install it with {INSTALL}")
    return str(Path(found).absolute())


def bare_environment() -> dict[str, str]:
    """A policy can read it, so it has only what a version manager's stand-in for `opa` needs."""
    return {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}


class Compiler:
    def __init__(self) -> None:
        self._capabilities = b""

    async def check(self, bundle: Bundle) -> None:
        """Raises RuleError."""
        self._capabilities = self._capabilities or await _offline_capabilities()
        with tempfile.TemporaryDirectory(prefix="kubesim-rego-") as folder:
            bundle.write(Path(folder))
            Path(folder, "capabilities.json").write_bytes(self._capabilities)
            options = "--format=json", "--capabilities=capabilities.json", "--bundle"
            code, _, complaint = await _run("check", *options, bundle.name, cwd=folder)
        if code:
            raise RuleError(bundle.in_own_words(_describe(complaint)))
        if not bundle.has_violation_rule:
            raise RuleError(
                "invalid ConstraintTemplate: invalid rego: invalid module: missing required rules: [violation]"
            )


async def _offline_capabilities() -> bytes:
    code, listed, _ = await _run("capabilities", "--current")
    if code or b'"rego_v1"' not in listed:
        raise NoEngine(f"{find_opa()} is not OPA 1.0 or later: install that with {INSTALL}")
    capabilities = orjson.loads(listed)
    builtins = [builtin for builtin in capabilities["builtins"] if builtin["name"] not in _OFFLINE]
    return orjson.dumps(capabilities | {"builtins": builtins, "allow_net": []})


async def _run(*arguments: str, cwd: str | None = None) -> tuple[int | None, bytes, bytes]:
    opa = find_opa()
    try:
        process = await asyncio.create_subprocess_exec(
            opa, *arguments, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, cwd=cwd, env=bare_environment()
        )
    except OSError as error:
        raise NoEngine(f"{opa} cannot be run: {error.strerror}") from error
    try:
        output, complaint = await asyncio.wait_for(process.communicate(), START_SECONDS)
    except TimeoutError:
        raise RuleError(f"unable to compile modules within {START_SECONDS} seconds") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return process.returncode, output, complaint


def _describe(complaint: bytes) -> str:
    try:
        errors = orjson.loads(complaint)["errors"]
    except orjson.JSONDecodeError:
        return complaint.decode(errors="replace").strip()
    lines = [describe_error(error) for error in errors]
    stage = "invalid ConstraintTemplate" if "rego_parse_error" in lines[0] else "unable to compile modules"
    if len(lines) == 1:
        return f"{stage}: {'' if 'error occurred' in lines[0] else '1 error occurred: '}{lines[0]}"
    return "\n".join([f"{stage}: {len(lines)} errors occurred:", *lines])


def describe_error(error: Object) -> str:
    place = [f"{file}:{error['location']['row']}"] if (file := dig(error, "location", "file")) else []
    return ": ".join(filter(None, [*place, error.get("code"), error["message"]]))
