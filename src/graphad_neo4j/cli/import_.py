"""`graphad import`: load files into Neo4j."""

from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, opened
from graphad_neo4j.cli.flags import flags, given
from graphad_neo4j.cli.job import Files
from graphad_neo4j.cli.terminal import say, say_notes
from graphad_neo4j.graph.files import read_tables
from graphad_neo4j.graph.selection import Selection

_SPELLING = ("time", "decimal", "date_order")


@click.command(
    "import",
    params=[
        *flags(Files, "Files"),
        *flags(Selection, "Files", without=Selection.model_fields.keys() - _SPELLING),
        *connection_flags(),
    ],
)
@click.option("--key", help="Node column with the id. Default: id.")
@click.option("--label", default="Node", show_default=True, help="For nodes without a label.")
@click.option(
    "--type", "kind", default="LINK", show_default=True, help="For relationships without a type."
)
def command(key: str | None, label: str, kind: str, **options: Any) -> None:
    """Load an edge file and a node file into Neo4j, with every column as a property.

    --edges may also be the folder with the three CSV files of the Elliptic data set.
    """
    files = Files(**given({name: options[name] for name in Files.model_fields}))
    selection = files.selection(key, **given({name: options[name] for name in _SPELLING}))
    with opened(options) as db:
        edges, nodes, columns = read_tables(files.edges, files.nodes, selection)
        summary = db.load(
            edges, nodes, default_label=label, default_type=kind, **columns.model_dump()
        )
    say_notes(summary.notes)
    say(summary)
