"""One entry of a file of programs."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..containers.programs.program import Program
from .errors import ManifestError


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    image: str = ""
    root: Path | None = None
    archive: Path | None = None
    entrypoint: list[str] = []
    cmd: list[str] = []
    env: dict[str, str] = {}
    user: str = ""
    working_dir: str = Field("", alias="workingDir")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        texts = (self.root, self.archive, self.working_dir, *self.entrypoint, *self.cmd, *self.env, *self.env.values())
        if any("\0" in str(text) for text in texts):
            raise ValueError("no path, argument or variable can hold a NUL character")
        if self.root and self.archive:
            raise ValueError("give a root or an archive, not both")
        if not (self.image or self.archive):
            raise ValueError("it needs an image, or an archive")
        if not (self.root or self.archive or self.entrypoint):
            raise ValueError("it needs a root, an archive, or an entrypoint on this machine")
        return self

    def program(self, folder: Path) -> Program:
        """Paths on this machine are relative to `folder`."""
        paths = {name: (folder / path).resolve() for name in ("root", "archive") if (path := getattr(self, name))}
        return Program(**dict(self) | (paths or {"working_dir": str(folder / self.working_dir)}))


def checked_entry(fields: Any) -> Entry:
    if not isinstance(fields, dict):
        raise ManifestError("it must be a mapping, such as {image: app, root: ./app}")
    try:
        return Entry.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"{part}: " for part in fault["loc"])
        raise ManifestError(place + fault["msg"].removeprefix("Value error, ")) from None
