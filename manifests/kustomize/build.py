"""Builds a folder: gathers its resources and bases, runs its steps, and finishes the whole once."""

import os
from collections.abc import Iterable
from pathlib import Path

from ...registry.meta.objects import Object
from ..errors import ManifestError, located
from . import plugins, variables
from .configuration import Configuration
from .crds import read_crds
from .defaults import default_configuration
from .folder import Folder, resources_in
from .generators import add_hash
from .kustomization import Kustomization
from .patches import is_inline
from .references import fix_references
from .resources import Resource, refuse_twins
from .scalars import to_json
from .schemas import read_schemas
from .workspace import Step, Workspace

KUSTOMIZE_VERSION = "v5.8.1"
LOCAL_CONFIG = "config.kubernetes.io/local-config"
ORIGIN = "config.kubernetes.io/origin"


def build(path: str | os.PathLike[str]) -> list[Object]:
    """What `kustomize build` prints for this folder."""
    with located(os.fspath(path)):
        if "://" in os.fspath(path):
            raise ManifestError("remote resources are not supported; download it and name the local copy")
        folder, work = Folder(Path(os.path.realpath(path))), Workspace()
        kustomization = _read(folder)
        _run(kustomization, folder, work)
        for resource in work.resources:
            if resource.needs_hash:
                add_hash(resource)
        fix_references(work.resources, work.configuration.name_reference)
        variables.substitute(work)
        kept = [resource for resource in work.resources if resource.annotations.get(LOCAL_CONFIG, "false") == "false"]
        refuse_twins(kept)
        return [_finished(resource, kustomization) for resource in kustomization.sort_options.sort(kept)]


def _read(folder: Folder) -> Kustomization:
    if not os.path.isdir(folder.path):
        raise ManifestError("no such folder")
    name = folder.kustomization_name()
    document = folder.settings(name)
    with located(name):
        kustomization = Kustomization.parse(document)
        kustomization.check()
    return kustomization


def _run(kustomization: Kustomization, folder: Folder, work: Workspace) -> None:
    if path := kustomization.openapi.path:
        work.schemas.update(read_schemas(folder.settings(path)) | work.schemas)
    _gather([*kustomization.resources, *kustomization.bases], folder, work)
    _configure(work, _configuration(kustomization, folder))
    for step in [*kustomization.own_generators(), *_plugins(kustomization.generators, folder, plugins.GENERATORS)]:
        step.run(work, folder)
    for name in kustomization.components:
        _include(name, "Component", folder, work)
    transformers = kustomization.own_transformers(work.configuration)
    for step in [*transformers, *_plugins(kustomization.transformers, folder, plugins.TRANSFORMERS)]:
        step.run(work, folder)
    for variable in kustomization.vars:
        variable.bind(work)


def _gather(names: Iterable[str], folder: Folder, work: Workspace) -> None:
    """A base is built on its own, so that its steps touch only what it lists."""
    for name in names:
        if folder.has_folder(name):
            base = Workspace(schemas=work.schemas)
            _include(name, "Kustomization", folder, base)
            work.resources += base.resources
            _configure(work, base.configuration)
            for variable, source in base.variables.items():
                variables.declare(work, variable, source)
        else:
            text, origin = folder.text(name), f"path: {folder.origin(name)}\n"
            with located(name):
                work.resources += [Resource(obj, origin) for obj in resources_in(text)]
    refuse_twins(work.resources)


def _include(name: str, kind: str, parent: Folder, work: Workspace) -> None:
    with located(name):
        folder = parent.enter(name)
        kustomization = _read(folder)
        if kustomization.kind != kind:
            raise ManifestError(f"expected a {kind} here, found a {kustomization.kind}")
        _run(kustomization, folder, work)


def _configure(work: Workspace, incoming: Configuration) -> None:
    """Merging is slow, and most builds only ever merge the defaults with themselves."""
    only_defaults = incoming is default_configuration() and work.configuration in (incoming, Configuration())
    work.configuration = incoming if only_defaults else work.configuration.merge(incoming)


def _configuration(kustomization: Kustomization, folder: Folder) -> Configuration:
    own = Configuration()
    for name in kustomization.configurations:
        document = folder.settings(name)
        with located(name):
            own = own.merge(Configuration.parse(document))
    own = default_configuration().merge(own) if kustomization.configurations else default_configuration()
    for name in kustomization.crds:
        document = folder.settings(name)
        with located(name):
            own = own.merge(read_crds(document))
    return own


def _plugins(sources: list[str], folder: Folder, known: dict[str, type[Step]]) -> list[Step]:
    """Their settings are resources too: inline, in files, or built from a folder."""
    settings = Workspace([Resource(obj) for text in filter(is_inline, sources) for obj in resources_in(text)])
    _gather([source for source in sources if not is_inline(source)], folder, settings)
    return [plugins.configure(resource, known) for resource in settings.resources]


def _finished(resource: Resource, top: Kustomization) -> Object:
    if not resource.name or not resource.id.kind:
        raise ManifestError(f"{resource.id} has lost its kind or its name")
    annotations = resource.annotations
    annotations.pop(ORIGIN, None)
    if "originAnnotations" in top.build_metadata:
        annotations[ORIGIN] = resource.origin
    resource.set_metadata("annotations", annotations)
    if "managedByLabel" in top.build_metadata:
        managed_by = {"app.kubernetes.io/managed-by": f"kustomize-{KUSTOMIZE_VERSION}"}
        resource.set_metadata("labels", resource.labels | managed_by)
    finished: Object = to_json(resource.obj)
    return finished
