"""Printing lines, tables and JSON. Users' text stays text."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click
import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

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
        click.echo(f"Note: {printable(note)}", err=True)


def print_table(frame: pd.DataFrame) -> None:
    """Without the columns that are empty."""
    frame = frame.dropna(axis="columns", how="all")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, column in frame.items():
        table.add_column(
            Text(printable(name)),
            justify="right" if column.dtype.kind in "iuf" else "left",
            no_wrap=name not in _PROSE,
            overflow="fold",
        )
    for row in frame.itertuples(index=False):
        cells = (_cell(str(name), value) for name, value in zip(frame.columns, row, strict=True))
        table.add_row(*(Text(printable(cell)) for cell in cells))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_LOG)
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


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
