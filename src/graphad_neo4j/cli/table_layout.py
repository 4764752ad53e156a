"""Tables as lines of a given width. Only prose is wrapped, since the rest may be copied."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len

_GAP, _INDENT = "  ", "    "
_NARROWEST_PROSE = 40


@dataclass(frozen=True)
class TableColumn:
    name: str
    cells: list[str]
    is_prose: bool
    is_numeric: bool

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.name, *self.cells]))


def table_lines(columns: list[TableColumn], width: int) -> Iterator[str]:
    """Where room is short, prose goes below its row, and what all rows share above the table."""
    if not _fits([it for it in columns if not it.is_prose], width):
        shared = [it for it in columns if not it.is_prose and len(set(it.cells)) == 1]
        yield from (f"{it.name}: {it.cells[0]}" for it in shared)
        columns = [it for it in columns if it not in shared]
        if not columns:
            return
        if shared:
            yield ""
    fixed = [it for it in columns if not it.is_prose]
    prose = [it for it in columns if it.is_prose]
    room = (width - _span(fixed)) // max(len(prose), 1) - len(_GAP)
    if not fixed or all(room >= min(it.width, _NARROWEST_PROSE) for it in prose):
        yield from _grid(columns, [], max(room, 1), width)
    else:
        yield from _grid(fixed, prose, room, width)


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Broken between words only, so that an id stays whole."""
    return textwrap.wrap(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _span(columns: list[TableColumn]) -> int:
    return sum(it.width + len(_GAP) for it in columns) - len(_GAP)


def _fits(columns: list[TableColumn], width: int) -> bool:
    return _span(columns) <= width


def _grid(
    columns: list[TableColumn], below: list[TableColumn], room: int, width: int
) -> Iterator[str]:
    widths = [min(it.width, room) if it.is_prose else it.width for it in columns]

    def line(cells: tuple[str, ...]) -> str:
        padded = []
        for column, cell, wanted in zip(columns, cells, widths, strict=True):
            padding = " " * (wanted - cell_len(cell))
            padded.append(padding + cell if column.is_numeric else cell + padding)
        return _GAP.join(padded).rstrip()

    yield line(tuple(it.name for it in columns))
    yield "─" * min(sum(widths) + len(_GAP) * (len(widths) - 1), width)
    for row in range(len(columns[0].cells)):
        parts = [wrapped(it.cells[row], room) if it.is_prose else [it.cells[row]] for it in columns]
        yield from map(line, zip_longest(*parts, fillvalue=""))
        for column in below:
            yield from wrapped(column.cells[row], width, _INDENT)
