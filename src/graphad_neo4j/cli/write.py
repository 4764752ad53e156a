"""`graphad write`: store a folder of results."""

from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, opened
from graphad_neo4j.cli.flags import flags, given
from graphad_neo4j.cli.terminal import say, say_notes
from graphad_neo4j.result import Result
from graphad_neo4j.store.write_plan import Writing


@click.command("write", params=[*flags(Writing, "Writing"), *connection_flags()])
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path, **options: Any) -> None:
    """Store a folder that graphad run --output wrote, on the nodes that it was read from."""
    result = Result.load(folder)
    with opened(options) as db:
        summary = db.write(result, **given({name: options[name] for name in Writing.model_fields}))
    say_notes(summary.notes)
    say(summary)
