"""Finds the program for an image, and unpacks an archive when it is first needed."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..images.archive import ArchiveError, Image, images_in
from ..runtime import CreateError
from .program import Program

Supplier = Callable[[str], Awaitable[Program]]  # for an image, with its files on disk


class Catalog:
    def __init__(self, programs: Sequence[Program]) -> None:
        """Of those that match, the last wins. Raises ArchiveError for an archive whose names cannot be known."""
        self._programs = [each for program in programs for each in _named(program)][::-1]
        self._unpacked: dict[tuple[Path, tuple[str, ...]], asyncio.Task[Path]] = {}
        self._images: dict[Path, list[Image]] = {}

    def find(self, image: str) -> Program | None:
        return next((program for program in self._programs if program.stands_for(image)), None)

    async def ready(self, image: str, scratch: Path) -> Program:
        """With its `root` on disk. Raises CreateError."""
        if (program := self.find(image)) is None:
            raise CreateError(f'no program stands for the image "{image}"', "ErrImagePull")
        try:
            if program.archive:
                return await self._from_archive(program, program.archive, image, scratch)
            if program.root and not program.root.is_dir():
                raise ArchiveError(f"the root {program.root} is not a folder")
        except ArchiveError as error:
            raise CreateError(f'failed to unpack image "{image}": {error}', "ErrImagePull") from None
        return program

    async def close(self) -> None:
        """A thread cannot be stopped, and it must not write to a folder that has been removed."""
        await asyncio.gather(*self._unpacked.values(), return_exceptions=True)

    async def _from_archive(self, program: Program, archive: Path, name: str, scratch: Path) -> Program:
        if archive not in self._images:
            self._images[archive] = await asyncio.to_thread(images_in, archive)
        images = self._images[archive]
        image = next((each for each in images for own in each.names if Program(image=own).stands_for(name)), images[0])
        if (key := (archive, tuple(image.layers))) not in self._unpacked:
            self._unpacked[key] = asyncio.create_task(asyncio.to_thread(_unpack, image, scratch))
        return _configured(program, image, await asyncio.shield(self._unpacked[key]))


def _unpack(image: Image, scratch: Path) -> Path:
    root = Path(tempfile.mkdtemp(prefix="image-", dir=scratch))
    image.unpack(root)
    return root


def _named(program: Program) -> Iterator[Program]:
    if program.image or not program.archive:
        yield program
    elif names := [name for image in images_in(program.archive) for name in image.names]:
        yield from (replace(program, image=name) for name in names)
    else:
        raise ArchiveError(f"the archive {program.archive} has no name for its image: give its entry an `image`")


def _configured(program: Program, image: Image, root: Path) -> Program:
    """What the user says comes before what the image says."""
    return replace(
        program,
        root=root,
        entrypoint=program.entrypoint or image.entrypoint,
        cmd=program.cmd or (() if program.entrypoint else image.cmd),
        env={**image.env, **program.env},
        user=program.user or image.user,
        working_dir=program.working_dir or image.working_dir,
    )
