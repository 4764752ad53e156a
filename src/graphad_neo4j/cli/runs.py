"""`graphad runs`: the history of writes."""

from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, opened
from graphad_neo4j.cli.terminal import json_option, print_json, print_table, say


@click.command("runs", params=[*connection_flags()])
@json_option
def command(as_json: bool, **connection: Any) -> None:
    """List the runs that wrote to a database, newest first, unfinished ones included."""
    with opened(connection) as db:
        runs = db.runs()
    if as_json:
        print_json(runs)
    elif runs.empty:
        say("No run has written to this database.")
    else:
        print_table(runs)
