"""`graphad query`: the packaged templates."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from graphad_neo4j.cli.connecting import connection_flags, folder_option, opened, prefix_option
from graphad_neo4j.cli.flags import assignments
from graphad_neo4j.cli.terminal import json_option, print_json, print_table, say
from graphad_neo4j.result import Result
from graphad_neo4j.result_queries import query_result
from graphad_neo4j.template_files import templates


@click.command("query", params=[*connection_flags()])
@click.argument("name", required=False)
@click.option("-p", "--parameter", "pairs", multiple=True, metavar="NAME=VALUE", help="Repeatable.")
@prefix_option
@folder_option
@json_option
def command(
    name: str | None,
    pairs: tuple[str, ...],
    prefix: str,
    folder: Path | None,
    as_json: bool,
    **connection: Any,
) -> None:
    """Run a packaged Cypher template on stored results. Without NAME, list the templates."""
    parameters = assignments(pairs)
    if name is None:
        rows = [(it.name, list(it.parameters), it.purpose) for it in templates().values()]
        table = pd.DataFrame(rows, columns=["name", "parameters", "purpose"])
    elif folder:
        table = query_result(Result.load(folder), name, parameters)
    else:
        with opened(connection) as db:
            table = db.query(name, prefix, **parameters)
    # Nodes and paths are for Browser and Bloom to draw; the other columns say the same in text.
    table = table.drop(columns=["node", "paths"], errors="ignore")
    if as_json:
        print_json(table)
    elif table.empty:
        say("No rows.")
    else:
        print_table(table)
