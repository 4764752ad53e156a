"""Cypher's values as bytes, and nothing but values. Packer.java and Unpacker.java are its twins.

A value is a tag and its content, little-endian. A long list is a column: a tag for each item,
and then all booleans, all integers, all floats, all text joined by NUL, and the rest one by one.
"""

from __future__ import annotations

import array
import re
import struct
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, timezone
from itertools import compress, repeat
from typing import Any

import numpy as np
import pandas as pd
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.worker.protocol import ProtocolError

NULL, BOOLEAN, INTEGER, FLOAT, TEXT, OTHER, BYTES, LIST, COLUMN, MAP, STRUCT = range(11)

_SHORTEST_COLUMN = 16
_DEEPEST = 64
_KINDS = {type(None): NULL, bool: BOOLEAN, int: INTEGER, float: FLOAT, str: TEXT}
_CODES = {BOOLEAN: "b", INTEGER: "q", FLOAT: "d"}
_DTYPES = {BOOLEAN: np.dtype("?"), INTEGER: np.dtype("<i8"), FLOAT: np.dtype("<f8")}
_SCALARS = {kind: struct.Struct(f"<B{code}") for kind, code in (_CODES | {BOOLEAN: "?"}).items()}
_SIZED = struct.Struct("<BI")
_DAMAGE = (ValueError, TypeError, IndexError, AttributeError, OverflowError, struct.error)
_VECTOR = re.compile(r"(\w+)Vector\[(.*)\]")


def pack(*values: Any) -> bytes:
    return b"".join(map(_packed, values))


def _packed(value: Any) -> bytes:
    match value:
        case str():
            return _sized(TEXT, value.encode(errors="replace"))
        case np.datetime64():
            return _packed(pd.Timestamp(value))
        case np.generic() | np.ndarray():
            return _packed(value.tolist())
        case _ if value is None or value is pd.NaT or value is pd.NA:
            return bytes([NULL])
        case int() | float():
            kind = _KINDS[type(value)]
            return _SCALARS[kind].pack(kind, value)
        case bytes():
            return _sized(BYTES, value)
        case list() | tuple() if len(value) >= _SHORTEST_COLUMN:
            return _column(value)
        case list() | tuple():
            return _SIZED.pack(LIST, len(value)) + pack(*value)
        case Mapping():
            return _SIZED.pack(MAP, len(value)) + b"".join(pack(*each) for each in value.items())
        case datetime() | DateTime():
            form = "iso local" if value.tzinfo is None else "iso zoned"
            return bytes([STRUCT]) + _packed([form, value.isoformat()])
        case date() | Date():
            return bytes([STRUCT]) + _packed(["iso date", value.isoformat()])
    raise TypeError(f"A {type(value).__name__} cannot go to Neo4j.")


def _sized(tag: int, content: bytes) -> bytes:
    return _SIZED.pack(tag, len(content)) + content


def _column(values: Sequence[Any]) -> bytes:
    present = {_KINDS.get(each, OTHER) for each in set(map(type, values))}
    if len(present) == 1:
        kinds = bytes(present) * len(values)
    else:
        kinds = bytes(map(_KINDS.get, map(type, values), repeat(OTHER)))
    parts = [_sized(COLUMN, kinds)]
    for kind in sorted(present - {NULL}):
        own = values
        if len(present) > 1:
            own = [*compress(values, (np.frombuffer(kinds, np.uint8) == kind).tobytes())]
        if kind == TEXT:
            if (joined := "\0".join(own)).count("\0") >= len(own):
                return _SIZED.pack(LIST, len(values)) + pack(*values)
            parts.append(_packed(joined))
        else:
            parts.append(pack(*own) if kind == OTHER else array.array(_CODES[kind], own).tobytes())
    return b"".join(parts)


class Unpacker:
    """No size is believed beyond the bytes that are there."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = memoryview(data), 0

    def has_more(self) -> bool:
        return self._at < len(self._data)

    def next(self, *, as_array: bool = False) -> Any:
        """With `as_array`, a long list of only integers or only floats is a NumPy array."""
        try:
            return self._value(0, as_array)
        except _DAMAGE as error:
            raise ProtocolError(f"A message from the plugin is damaged: {error}") from None

    def _value(self, depth: int, as_array: bool = False) -> Any:
        if depth > _DEEPEST:
            raise ValueError("its values are nested too deeply.")
        data, at, inner = self._data, self._at, depth + 1
        if (tag := data[at]) in _SCALARS:
            self._at += _SCALARS[tag].size
            return _SCALARS[tag].unpack_from(data, at)[1]
        if tag in (NULL, STRUCT):
            self._at += 1
            return None if tag == NULL else _struct(*self._value(inner))
        self._at += _SIZED.size
        size = _SIZED.unpack_from(data, at)[1]
        if tag == TEXT:
            return str(self._take(size), "utf-8")
        if tag == BYTES:
            return bytes(self._take(size))
        if tag == LIST:
            return [self._value(inner) for _ in range(size)]
        if tag == MAP:
            return {self._value(inner): self._value(inner) for _ in range(size)}
        if tag == COLUMN:
            return self._column(np.frombuffer(self._take(size), np.uint8), inner, as_array)
        raise ValueError(f"there is no tag {tag}.")

    def _column(self, kinds: Any, depth: int, as_array: bool) -> Any:
        if (kind := int(kinds.min())) == kinds.max() != NULL:
            values = self._section(kind, len(kinds), depth)
            return values.copy() if as_array and kind in (INTEGER, FLOAT) else values.tolist()
        mixed = np.full(len(kinds), None)
        for kind in np.unique(kinds[kinds != NULL]).tolist():
            own = kinds == kind
            mixed[own] = self._section(kind, int(own.sum()), depth)
        return mixed.tolist()

    def _section(self, kind: int, count: int, depth: int) -> Any:
        if kind in _DTYPES:
            return np.frombuffer(self._take(count * _DTYPES[kind].itemsize), _DTYPES[kind])
        if kind == TEXT:
            return np.fromiter(self._value(depth).split("\0"), "O", count)
        return np.fromiter((self._value(depth) for _ in range(count)), "O", count)

    def _take(self, size: int) -> memoryview:
        start, self._at = self._at, self._at + size
        if self._at > len(self._data):
            raise ValueError("it ends too early.")
        return self._data[start : self._at]


def _struct(form: str, *fields: Any) -> Any:
    """As the driver's own types, so that the store sees no difference from Bolt."""
    match form:
        case "date":
            try:
                return Date(*fields)
            except ValueError as error:
                raise DatabaseError(f"A value cannot be read in Python: {error}") from None
        case "time":
            return Time(*fields)
        case "datetime":
            return DateTime.combine(*fields)
        case "zoned":
            return fields[0].replace(tzinfo=timezone(timedelta(seconds=fields[1])))
        case "duration":
            months, days, seconds, nanoseconds = fields
            return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
        case "point":
            return Point(fields[0])
        case "printed" if vector := _VECTOR.fullmatch(fields[0]):
            numbers = [*map(float, vector[2].split(","))]
            return Vector(numbers, "f32") if vector[1] == "Float32" else Vector(numbers, "f64")
        case "printed":
            return fields[0]
    raise ValueError(f"there is no form {form!r}.")
