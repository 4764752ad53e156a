"""`graphad inspect`: what a database holds, and a first `run` command for it."""

from __future__ import annotations

import shlex
from dataclasses import asdict
from typing import Any

import click
import pandas as pd

from graphad_neo4j.cli.connecting import connection_flags, opened
from graphad_neo4j.cli.flags import flag_of, given
from graphad_neo4j.cli.terminal import json_option, print_json, print_table, say
from graphad_neo4j.store.advice import suggest
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.inspection import Inspection, Property
from graphad_neo4j.wording import listed


@click.command("inspect", params=[*connection_flags()])
@json_option
def command(as_json: bool, **connection: Any) -> None:
    """Show a database's labels, types and properties, and suggest a run command."""
    with opened(connection) as db:
        found = db.inspect()
        projection = suggest(Catalog(db.connection), found)
    run = projection and _command_line(projection | given(connection))
    if as_json:
        print_json({**asdict(found), "projection": projection, "command": run})
        return
    _describe(found)
    if run:
        say("A first run, which changes nothing:", bold=True)
        say(f"  {run}")
    else:
        say("No relationships join labelled nodes, so there is nothing to suggest.")


def _describe(found: Inspection) -> None:
    say(f"Database {found.database}", bold=True)
    labels = [(it.label, f"{it.count:,}", it.key, _spelled(it.properties)) for it in found.labels]
    types = [
        (it.type, f"{it.count:,}", it.sources, it.targets, _spelled(it.properties))
        for it in found.types
    ]
    for rows, columns in (
        (labels, ["label", "nodes", "key", "properties"]),
        (types, ["type", "relationships", "from", "to", "properties"]),
    ):
        if rows:
            say()
            print_table(pd.DataFrame(rows, columns=columns))
    say()
    for layout in found.transfers:
        say(
            f"{layout.label} nodes look like transfers between {listed(layout.party_labels)} "
            f"nodes, by {layout.from_type} and {layout.to_type}."
        )
        say()


def _spelled(properties: list[Property]) -> str:
    return ", ".join(
        f"{it.name} ({it.kind}{_share(it.filled) if it.filled < 1 else ''})" for it in properties
    )


def _share(filled: float) -> str:
    return f", on {min(max(filled, 0.01), 0.99):.0%}"


def _command_line(options: dict[str, Any]) -> str:
    words = ["graphad", "run"]
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            words += [flag_of(name)] if value is True else [flag_of(name), str(value)]
    return shlex.join(words)
