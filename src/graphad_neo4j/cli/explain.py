"""`graphad explain`: one node, in words."""

from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, folder_option, opened, prefix_option
from graphad_neo4j.cli.terminal import json_option, print_json, print_prose
from graphad_neo4j.result import Result


@click.command("explain", params=[*connection_flags()])
@click.argument("node_id", metavar="ID")
@prefix_option
@folder_option
@json_option
def command(
    node_id: str, prefix: str, folder: Path | None, as_json: bool, **connection: Any
) -> None:
    """Say why a node scores as it does, which rule covers it, and where else that occurs."""
    if folder:
        explanation = Result.load(folder).explain(node_id)
    else:
        with opened(connection) as db:
            explanation = db.explain(node_id, prefix)
    if as_json:
        print_json(explanation.to_dict())
    else:
        print_prose(explanation)
