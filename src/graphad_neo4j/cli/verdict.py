"""`graphad verdict`: record what the review of a case found."""

from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, opened, prefix_option
from graphad_neo4j.cli.terminal import say
from graphad_neo4j.template_files import template


@click.command("verdict", params=[*connection_flags()])
@click.argument("case_id", metavar="CASE")
@click.argument("verdict", type=click.Choice(template("verdict").parameters["verdict"].choices))
@click.option("--by", metavar="NAME", help="Who reviewed it. By default, your login name.")
@click.option("--note", default="", metavar="TEXT", help="Why.")
@prefix_option
def command(
    case_id: str, verdict: str, by: str | None, note: str, prefix: str, **connection: Any
) -> None:
    """Record a verdict on a stored case. graphad query cases lists them.

    From the next run on, a dismissed case stays away unless it changes materially, and a confirmed
    one raises its look-alikes. A verdict that is changed or reopened stays on record.
    """
    with opened(connection) as db:
        say(db.verdict(case_id, verdict, by=by, note=note, prefix=prefix))
