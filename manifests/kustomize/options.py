"""What the flags of `kustomize build` allow. By default a build stays in its folders and starts no program."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..documents import as_text
from ..errors import ManifestError


@dataclass(frozen=True)
class Options:
    files_anywhere: bool = False
    helm_command: str = ""  # charts are refused without one
    helm_kube_version: str = ""
    helm_api_versions: tuple[str, ...] = ()
    plugins: bool = False
    exec_functions: bool = False


def output_of(
    command: Sequence[str], environment: Mapping[str, str], folder: Path | None = None, text: str = ""
) -> str:
    """Run a program that the options allow, with `text` as its input."""
    try:
        done = subprocess.run(
            command, input=text.encode(), capture_output=True, cwd=folder, env=os.environ | dict(environment)
        )
    except (OSError, ValueError) as error:
        raise ManifestError(f"cannot run {command[0]}: {getattr(error, 'strerror', error)}") from error
    if done.returncode:
        complaint = " ".join(done.stderr.decode(errors="replace").split())
        raise ManifestError(f"{command[0]} failed with exit code {done.returncode}: {complaint}")
    return as_text(done.stdout)
