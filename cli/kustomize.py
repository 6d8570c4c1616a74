"""`kubesim kustomize`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ..manifests.kustomize.build import build
from ..manifests.kustomize.options import Options
from ..manifests.kustomize.resources import NO_NAMESPACE, Resource
from ..registry.meta.objects import Object
from ..registry.schema.yaml_text import dump_yaml
from .console import CommandError, Repeated, Switch


def kustomize(
    folder: str = ".",
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    load_restrictor: Literal["LoadRestrictionsRootOnly", "LoadRestrictionsNone"] = "LoadRestrictionsRootOnly",
    enable_helm: Switch = False,
    helm_command: str = "helm",
    helm_kube_version: str = "",
    helm_api_versions: Repeated = (),
    enable_alpha_plugins: Switch = False,
    enable_exec: Switch = False,
) -> None:
    """Build a kustomization and print its objects as YAML.

    Parameters
    ----------
    folder
        The folder that holds the kustomization.
    output
        Write to this file instead or, if it is a folder, each object to a file of its own there.
    load_restrictor
        Whether a kustomization may read only the files in and below its folder.
    enable_helm
        Run helm to render `helmCharts`, and to pull those that are missing.
    helm_command
        The helm to run.
    helm_kube_version
        The version of Kubernetes that charts see.
    helm_api_versions
        An API version that charts see. It may be repeated.
    enable_alpha_plugins
        Run plugins that are programs in kustomize's plugin folder.
    enable_exec
        With --enable-alpha-plugins, also run the programs that exec functions name.
    """
    options = Options(
        files_anywhere=load_restrictor == "LoadRestrictionsNone",
        helm_command=helm_command if enable_helm else "",
        helm_kube_version=helm_kube_version,
        helm_api_versions=helm_api_versions,
        plugins=enable_alpha_plugins,
        exec_functions=enable_exec,
    )
    objects = build(folder, options)
    if output is None:
        sys.stdout.buffer.write(_printed(objects))
        return
    try:
        for path, content in (_by_file(objects, output) if output.is_dir() else {output: objects}).items():
            path.write_bytes(_printed(content))
    except (OSError, ValueError) as error:
        raise CommandError(f"cannot write to {output}: {error}") from None


def _printed(objects: list[Object]) -> bytes:
    return "---\n".join(map(dump_yaml, objects)).encode()


def _by_file(objects: list[Object], folder: Path) -> dict[Path, list[Object]]:
    """The names begin with the namespace only if there are several."""
    several = len({Resource(obj).id.namespace for obj in objects} - {NO_NAMESPACE}) > 1
    files: dict[Path, list[Object]] = {}
    for obj in objects:
        group, version, kind, namespace, name = Resource(obj).id
        parts = [namespace if several and namespace != NO_NAMESPACE else "", group, version, kind, name]
        # with_name refuses a name that would lead out of the folder.
        path = (folder / "_").with_name("_".join(filter(None, parts)).lower() + ".yaml")
        files.setdefault(path, []).append(obj)
    return files
