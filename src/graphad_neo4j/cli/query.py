"""`graphad query`: the packaged templates."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import pandas as pd

from graphad_neo4j.cli.connecting import connection_flags, folder_option, opened, prefix_option
from graphad_neo4j.cli.flags import assignments
from graphad_neo4j.cli.terminal import (
    json_option,
    print_json,
    print_prose,
    print_table,
    say,
    say_notes,
)
from graphad_neo4j.errors import suggestion
from graphad_neo4j.result import Result
from graphad_neo4j.result_queries import query_result
from graphad_neo4j.template_files import template, templates
from graphad_neo4j.wording import amount, printable

_ROWS_FOR_A_HINT = 500


@click.command("query", params=[*connection_flags()])
@click.argument("name", required=False)
@click.option("-p", "--parameter", "pairs", multiple=True, metavar="NAME=VALUE", help="Repeatable.")
@prefix_option
@folder_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@click.option("--show", is_flag=True, help="Print the template's file, with its parameters.")
@click.option(
    "--cypher",
    is_flag=True,
    help="Print the query for your labels, keys and parameters, ready to paste into Browser.",
)
def command(
    name: str | None,
    pairs: tuple[str, ...],
    prefix: str,
    folder: Path | None,
    as_csv: bool,
    as_json: bool,
    show: bool,
    cypher: bool,
    **connection: Any,
) -> None:
    """Run a packaged Cypher template on stored results. Without NAME, list the templates."""
    if as_csv + as_json + show + cypher > 1:
        raise click.UsageError("Choose one of --csv, --json, --show and --cypher.")
    parameters = assignments(pairs)
    if name is None:
        if show or cypher or parameters:
            raise click.UsageError("Name a template. graphad query lists them.")
        _print(_listing(as_json), as_csv, as_json)
        return
    chosen = template(name)
    if show:
        click.echo(chosen.text)
    elif cypher:
        from graphad_neo4j.store.shortcuts import filler_of, pasted

        if folder:
            filler = filler_of(Result.load(folder), prefix)
        else:
            with opened(connection) as db:
                filler = filler_of(db.connection, prefix)
        _print_lines(pasted(filler, chosen, chosen.arguments(parameters)))
    elif folder:
        ask = partial(query_result, Result.load(folder), name)
        _print(_answer(ask, parameters), as_csv, as_json)
    else:
        chosen.arguments(parameters)  # before connecting, and so that none passes for `prefix`
        with opened(connection) as db:
            table = _answer(lambda given: db.query(name, prefix, **given), parameters)
        _print(table, as_csv, as_json)


def _answer(ask: Callable[[dict[str, Any]], pd.DataFrame], given: dict[str, Any]) -> pd.DataFrame:
    """A pattern or type may rightly have no rows, but a misspelt one must not pass for that."""
    table = ask(given)
    for name in ("pattern", "type"):
        if table.empty and given.get(name):
            seen = set(ask(given | {name: "", "limit": _ROWS_FOR_A_HINT})[name].dropna()) - {""}
            if seen and given[name] not in seen:
                say_notes([f"None has the {name} {given[name]!r}. {suggestion(given[name], seen)}"])
    return table


def _listing(as_lists: bool) -> pd.DataFrame:
    rows = [
        (it.name, list(it.parameters) if as_lists else " ".join(it.parameters), it.purpose)
        for it in templates().values()
    ]
    return pd.DataFrame(rows, columns=["name", "parameters", "purpose"])


def _print(table: pd.DataFrame, as_csv: bool, as_json: bool) -> None:
    # Nodes and paths are for Browser and Bloom to draw; the other columns say the same in text.
    table = table.drop(columns=["node", "paths"], errors="ignore")
    if as_json:
        print_json(table)
    elif as_csv:
        from graphad_neo4j.graph.table_output import write_table

        with TemporaryDirectory() as scratch:
            write_table(table, file := Path(scratch, "rows.csv"))
            text = file.read_bytes().decode()
        _print_lines(text.removesuffix("\n"))
    elif table.empty:
        say("No rows.")
    elif "monitor" in table:  # one row, with sentences and a query in it
        for column, value in table.iloc[0].dropna().items():
            text = amount(value) if isinstance(value, float) else str(value)
            print_prose(f"{column}: " + "\n  ".join(map(printable, text.split("\n"))))
    else:
        print_table(table)


def _print_lines(text: str) -> None:
    """Exactly into a file or a pipe, and with control characters spelled out on a terminal."""
    if sys.stdout.isatty():
        text = "\n".join(map(printable, text.split("\n")))
    click.echo(text, color=True)
