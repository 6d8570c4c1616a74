"""Warnings about a pod's volumes: retired sources, and files that would overwrite each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...gocompat.text import quote
from ...meta.field import Path
from ...meta.objects import Object, dig
from ...versions.features import Features
from .claim_spec import claim_spec_warnings

_RETIRED = {
    "photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
    "gitRepo": "deprecated in v1.11, and disabled by default in v1.33+",
    "scaleIO": "deprecated in v1.16, non-functional in v1.22+",
    "flocker": "deprecated in v1.22, non-functional in v1.25+",
    "storageos": "deprecated in v1.22, non-functional in v1.25+",
    "quobyte": "deprecated in v1.22, non-functional in v1.25+",
    "glusterfs": "deprecated in v1.25, non-functional in v1.26+",
    "cephfs": "deprecated in v1.28, non-functional in v1.31+",
    "rbd": "deprecated in v1.28, non-functional in v1.31+",
}
_LABELS = {
    "configMap": "ConfigMap",
    "secret": "Secret",
    "downwardAPI": "DownwardAPI",
    "serviceAccountToken": "ServiceAccountToken",
}

File = tuple[str, str]  # its path, and in a projected volume the source that it comes from


@dataclass
class _Folder:
    """A tree of the files so far, each with its position, so that overlaps are found without comparing all pairs."""

    here: dict[File, int] = field(default_factory=dict)
    below: dict[File, int] = field(default_factory=dict)
    children: dict[str, "_Folder"] = field(default_factory=dict)

    def add(self, file: File, position: int) -> list[File]:
        """The earlier files that are this one, hold it or lie in it."""
        folder, overlapping = self, dict[File, int]()
        for segment in file[0].split("/"):
            overlapping |= folder.here
            folder.below.setdefault(file, position)
            folder = folder.children.setdefault(segment, _Folder())
        overlapping |= folder.here | folder.below
        folder.here.setdefault(file, position)
        return sorted(overlapping, key=overlapping.__getitem__)


def retired_source_warnings(kinds: Iterable[str], path: Path) -> Iterator[str]:
    for kind in _RETIRED.keys() & kinds:
        yield f"{path / ('storageOS' if kind == 'storageos' else kind)}: {_RETIRED[kind]}"


def volume_warnings(volumes: list[Object], path: Path, features: Features) -> Iterator[str]:
    for index, volume in enumerate(volumes):
        if not _RETIRED.keys().isdisjoint(volume):
            yield from retired_source_warnings(volume, path[index])
        if "ephemeral" in volume and (claim := dig(volume, "ephemeral", "volumeClaimTemplate", "spec")):
            yield from claim_spec_warnings(claim, path[index] / "ephemeral" / "volumeClaimTemplate" / "spec")
    for volume in volumes:
        if "projected" in volume and _may_overlap(sources := volume["projected"].get("sources") or []):
            yield from _overlap_warnings(volume, "Projected", sources if features.since("1.34") else _echoed(sources))
        for kind in volume.keys() & _LABELS:
            if volume[kind].get("items"):
                yield from _overlap_warnings(volume, _describe(volume), [volume])


def _may_overlap(sources: list[Object]) -> bool:
    """Not if each source has files of its own in the volume's top folder, as in the volume of every pod's token."""
    files: list[str] = []
    for source in sources:
        for kind, settings in source.items():
            items: list[Object] = [settings] if kind == "serviceAccountToken" else settings.get("items") or [{}]
            files += [item.get("path", "") for item in items]
    return not (all(sources) and all(files)) or len({*files}) < len(files) or "/" in "".join(files)


def _echoed(sources: list[Object]) -> Iterator[Object]:
    """For a source that lists no files, 1.33 takes those of the one before it again."""
    last = None
    for source in sources:
        if "serviceAccountToken" in source or any(settings.get("items") for settings in source.values()):
            last = source
        yield source and (last or source)


def _overlap_warnings(volume: Object, label: str, sources: Iterable[Object]) -> Iterator[str]:
    tree, position, subject = _Folder(), 0, f"volume {quote(volume['name'])} ({label})"
    for source in sources:
        if not source:
            yield f"{subject} has no sources provided"
        for kind in source.keys() & _LABELS:
            origin = "" if source is volume else _describe(source)
            for item in [source[kind]] if kind == "serviceAccountToken" else source[kind].get("items", ()):
                file, position = (item["path"].rstrip("/"), origin), position + 1
                for other in tree.add(file, position):
                    yield f"{subject}: overlapping paths: {_show(file)} with {_show(other)}"


def _describe(holder: Object) -> str:
    (kind,) = holder.keys() & _LABELS
    name = holder[kind].get("name") or holder[kind].get("secretName")
    return f"{_LABELS[kind]} {quote(name)}" if name else _LABELS[kind]


def _show(file: File) -> str:
    return f"{quote(file[0])} ({file[1]})" if file[1] else quote(file[0])
