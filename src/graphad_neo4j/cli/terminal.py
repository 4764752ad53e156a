"""Printing lines, tables and JSON. Users' text stays text."""

from __future__ import annotations

import json
import math
import shutil
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

import click
import numpy as np
import pandas as pd

from graphad_neo4j.cli.table_layout import TableColumn, table_lines, wrapped
from graphad_neo4j.wording import abridged, amount, moment, printable

_LIST_ITEMS_SHOWN = 4
_WIDTH_IN_A_LOG = 200
_PROSE = ("reason", "sentence", "members", "scope", "properties", "purpose")
"""The columns that give way on a narrow terminal. The others hold what one may want to copy."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(text: object = "", *, bold: bool = False) -> None:
    click.secho(printable(text), bold=bold or None)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print_prose(f"Note: {printable(note)}", err=True)


def print_table(frame: pd.DataFrame) -> None:
    """Without the columns that are empty."""
    frame = frame.dropna(axis="columns", how="all")
    columns = [
        TableColumn(
            printable(name),
            [printable(_cell(str(name), value)) for value in column],
            is_prose=name in _PROSE,
            is_numeric=column.dtype.kind in "iuf",
        )
        for name, column in frame.items()
    ]
    click.echo("\n".join(table_lines(columns, _terminal_width(sys.stdout) or _WIDTH_IN_A_LOG)))


def print_prose(text: object, *, err: bool = False) -> None:
    """Printable lines, which on a terminal break between words. Indented ones are tables."""
    width = _terminal_width(sys.stderr if err else sys.stdout)
    for line in str(text).split("\n"):
        lines = wrapped(line, width) if width and not line.startswith(" ") else [line]
        click.echo("\n".join(lines), err=err)


def _terminal_width(stream: TextIO) -> int | None:
    return shutil.get_terminal_size().columns if stream.isatty() else None


def print_json(value: Any) -> None:
    click.echo(json.dumps(_plain(value), indent=2, allow_nan=False))


def _cell(column: str, value: Any) -> str:
    match value:
        case list() | np.ndarray():
            return abridged(list(value), _LIST_ITEMS_SHOWN)
        case _ if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
            return ""
        case bool() | np.bool_():
            return "yes" if value else "no"
        case float() | np.floating():
            return f"{value:.2f}" if column == "score" and value <= 1 else amount(float(value))
        case pd.Timestamp():
            return moment(value)
    return str(value)


def _plain(value: Any) -> Any:
    match value:
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case Mapping():
            return {str(key): _plain(each) for key, each in value.items()}
        case list() | tuple() | np.ndarray():
            return [_plain(each) for each in value]
        case np.number() | np.bool_():
            return _plain(value.item())
        case float():
            return value if math.isfinite(value) else None
        case None | str() | int():
            return value
    if pd.isna(value):
        return None
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
