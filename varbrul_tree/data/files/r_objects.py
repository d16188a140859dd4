"""R's serialised objects, as the package rdata parses them. Nothing in them is ever run."""

import bz2
import gzip
import io
import lzma
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectType, parse_data
from rdata.parser._parser import BYTECODE_SPECIAL_SET, RObjectInfo
from rdata.parser._xdr import ParserXDR

from varbrul_tree.data.files import limits

_PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_FLAGS_AND_LENGTH = struct.Struct(">ii")
_STRING = RObjectType.CHAR.value
_MARKERS = 250, 252
"""The base namespace, and an unbound value."""
_RAW = 24
_HAS_ATTRIBUTES = 2


def parsed(raw: bytes) -> RData:
    if raw[:2] in _PACKERS:
        with _PACKERS[raw[:2]](io.BytesIO(raw)) as packed:
            raw = packed.read(limits.MOST_BYTES + 1)
        limits.require_bytes(len(raw), "Unpacked, the file is")
    constructors = {**DEFAULT_ALTREP_MAP, b"deferred_string": _deferred_string}
    start = 5 if raw.startswith(b"RDX") else 0
    if raw[start : start + 2] != b"X\n":
        return parse_data(raw, altrep_constructor_dict=constructors)
    view = memoryview(raw)[start + 2 :]
    return _Parser(view, expand_altrep=True, altrep_constructor_dict=constructors).parse_all()


class _Parser(ParserXDR):
    def parse_R_object(self, *lists: Any, info_int: int | None = None) -> RObject:
        """A fitted model holds kinds of object that rdata does not know. They are passed over."""
        at = self.file.tell()
        flags = self.file.getvalue()[at : at + 4]
        is_code = info_int is not None and RObjectType(info_int) in BYTECODE_SPECIAL_SET
        if is_code or flags[3] not in (*_MARKERS, _RAW):
            return super().parse_R_object(*lists, info_int=info_int)  # type: ignore[misc]
        self.file.seek(at + 4)
        if flags[3] == _RAW:
            self.file.seek(self.parse_int(), io.SEEK_CUR)
            if flags[2] & _HAS_ATTRIBUTES:
                self.parse_R_object(*lists)
        return RObject(RObjectInfo(RObjectType.NILVALUE, False, False, False, 0, 0), None, None)

    def _parse_vector_value(self, *lists: Any) -> list[RObject]:
        """A column of text has few different strings, and each is parsed only once."""
        length = self.parse_int()
        data = self.file.getvalue()
        at = self.file.tell()
        known: dict[bytes, RObject] = {}
        items = []
        for _ in range(length):
            record = b""
            if data[at + 3] == _STRING:
                size = _FLAGS_AND_LENGTH.unpack_from(data, at)[1]
                record = data[at : at + 8 + size if size > 0 else at + 8]
            if item := known.get(record):
                at += len(record)
            else:
                self.file.seek(at)
                item = self.parse_R_object(*lists)
                at = self.file.tell()
                if record:
                    known[record] = item
            items.append(item)
        self.file.seek(at)
        return items


def _deferred_string(state: RObject) -> tuple[Any, Any]:
    """Numbers that R will turn into text when it needs them. They stay numbers, with their NAs."""
    numbers = state.value[0]
    return replace(numbers.info, type=RObjectType.STR, attributes=False), numbers.value


def pairs(pairlist: RObject | None) -> Iterator[tuple[RObject, RObject]]:
    """Each name's string, and its value."""
    while pairlist is not None and pairlist.info.type == RObjectType.LIST:
        value, rest = pairlist.value
        if tag := pairlist.tag:
            yield (tag.referenced_object or tag).value, value
        pairlist = rest


def attributes(found: RObject) -> dict[bytes, RObject]:
    return {name.value: value for name, value in pairs(found.attributes)}


def classes(found: RObject) -> set[bytes]:
    named = attributes(found).get(b"class")
    return {each.value for each in named.value} if named else set()
