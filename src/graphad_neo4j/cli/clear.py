"""`graphad clear`: remove what was written."""

from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, opened, prefix_option
from graphad_neo4j.cli.terminal import say
from graphad_neo4j.wording import printable


@click.command("clear", params=[*connection_flags()])
@prefix_option
@click.option("--verdicts", is_flag=True, help="Also remove the cases that have a verdict.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(prefix: str, verdicts: bool, yes: bool, **connection: Any) -> None:
    """Remove the properties, nodes and indexes that graphad wrote under a prefix."""
    with opened(connection) as db:
        question = (
            f"Remove all results under the prefix '{prefix}' from database "
            f"'{db.connection.database}'{', verdicts included' * verdicts}?"
        )
        if not yes:
            click.confirm(printable(question), abort=True)
        say(db.clear(prefix, verdicts=verdicts))
