"""`graphad explain`: one node, in words."""

from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, folder_option, opened, prefix_option
from graphad_neo4j.cli.terminal import json_option, print_json, print_prose, say
from graphad_neo4j.errors import InputError
from graphad_neo4j.explanation import Explanation
from graphad_neo4j.result import Result


@click.command("explain", params=[*connection_flags()])
@click.argument("node_id", metavar="ID")
@click.option("--up", type=click.IntRange(0), default=0, help="Zoom out by so many rules.")
@click.option("--monitor", is_flag=True, help="Print only the Cypher that finds its rule's shape.")
@prefix_option
@folder_option
@json_option
def command(
    node_id: str,
    up: int,
    monitor: bool,
    prefix: str,
    folder: Path | None,
    as_json: bool,
    **connection: Any,
) -> None:
    """Say why a node scores as it does, which rule covers it, and where else that occurs."""
    if folder:
        explanation = Result.load(folder).explain(node_id, up)
    else:
        with opened(connection) as db:
            explanation = db.explain(node_id, prefix, up=up)
    if as_json:
        print_json({"monitor": _monitor(explanation)} if monitor else explanation.to_dict())
    elif monitor:
        for line in _monitor(explanation).split("\n"):
            say(line)
    else:
        print_prose(explanation)


def _monitor(explanation: Explanation) -> str:
    if not explanation.rules:
        raise InputError(f"No rule covers {explanation.id}, so there is nothing to monitor.")
    if (rule := explanation.rules[0]).monitor is None:
        raise InputError(
            f"Rule {rule.id} ({rule.name}) has no monitor. That takes a fixed pattern of nodes, "
            "and edges that a Cypher pattern can follow."
        )
    return rule.monitor
