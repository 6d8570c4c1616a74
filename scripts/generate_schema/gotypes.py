"""Go's runtime type records, read from a linux-amd64 program built with Go 1.24 to 1.26."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BASIC = {1: "bool", 2: "int64", 5: "int32", 6: "int64", 8: "uint8", 14: "float", 20: "any", 24: "string"}
INTERFACE, MAP, POINTER, SLICE, STRUCT = 20, 21, 22, 23, 25
# Where a named type's package is recorded: just after the part of the record that depends on its kind.
PACKAGE_OFFSETS = {INTERFACE: 80, MAP: 112, POINTER: 56, SLICE: 56, STRUCT: 80}


class Program:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        (headers,) = struct.unpack_from("<Q", self.data, 40)
        size, count, names = struct.unpack_from("<HHH", self.data, 58)
        rows = [struct.unpack_from("<I12xQQQ", self.data, headers + size * index) for index in range(count)]
        text = self.data[rows[names][2] :][: rows[names][3]]
        self.sections = {text[name:].partition(b"\0")[0].decode(): place for name, *place in rows}
        movable = ".data.rel.ro.typelink" in self.sections  # a position-independent program
        self.types_address = self.sections[".data.rel.ro" if movable else ".rodata"][0]
        self.type_links = self.sections[".data.rel.ro.typelink" if movable else ".typelink"]

    def read(self, layout: str, address: int) -> int:
        return struct.unpack_from("<" + layout, self.data, self._offset(address))[0]

    def _offset(self, address: int) -> int:
        places = self.sections.values()
        return next(offset + address - start for start, offset, size in places if start <= address < start + size)

    def name_at(self, address: int) -> tuple[str, str, bool]:
        """A name's text, its struct tag, and whether it is an embedded field."""
        position = self._offset(address)
        flags = self.data[position]
        text, position = self._text(position + 1)
        return text, self._text(position)[0] if flags & 2 else "", bool(flags & 8)

    def _text(self, position: int) -> tuple[str, int]:
        length = self.data[position]
        if length & 0x80:
            position += 1
            length = length & 0x7F | self.data[position] << 7
        return self.data[position + 1 : position + 1 + length].decode(), position + 1 + length

    def named_structs(self) -> Iterator["GoType"]:
        _, offset, size = self.type_links
        for (link,) in struct.iter_unpack("<i", self.data[offset : offset + size]):
            linked = GoType(self, self.types_address + link)
            if linked.kind == POINTER and linked.element.kind == STRUCT and linked.element.name:
                yield linked.element


@dataclass(frozen=True)
class GoField:
    name: str
    type: "GoType"
    tags: dict[str, list[str]]
    embedded: bool


@dataclass(frozen=True)
class GoType:
    program: Program
    address: int

    @property
    def kind(self) -> int:
        return self.program.read("B", self.address + 23) & 31

    @property
    def name(self) -> str:
        """The OpenAPI name, such as `io.k8s.api.core.v1.Pod`; empty for a type that no package declares."""
        if self.program.read("B", self.address + 20) & 5 != 5:
            return ""
        package_offset = PACKAGE_OFFSETS.get(self.kind, 48)
        if not self.program.read("i", self.address + package_offset):
            return ""
        host, *folders = self._text_at(package_offset).split("/")
        return ".".join([*reversed(host.split(".")), *folders, self._text_at(40).rpartition(".")[2]])

    def _text_at(self, offset: int) -> str:
        return self.program.name_at(self.program.types_address + self.program.read("i", self.address + offset))[0]

    def _type_at(self, address: int) -> "GoType":
        return GoType(self.program, self.program.read("Q", address))

    @property
    def element(self) -> "GoType":
        """What a pointer points to, what a slice holds, or a map's key."""
        return self._type_at(self.address + 48)

    @property
    def map_value(self) -> "GoType":
        return self._type_at(self.address + 56)

    def fields(self) -> Iterator[GoField]:
        first, count = self.program.read("Q", self.address + 56), self.program.read("Q", self.address + 64)
        for address in range(first, first + 24 * count, 24):
            name, tag, embedded = self.program.name_at(self.program.read("Q", address))
            tags = {key: value.split(",") for key, value in re.findall(r'(\w+):"([^"]*)"', tag)}
            yield GoField(name, self._type_at(address + 8), tags, embedded)
