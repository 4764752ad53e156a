"""`graphad report`: the findings as one HTML file."""

from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, folder_option, opened, prefix_option
from graphad_neo4j.cli.terminal import say
from graphad_neo4j.result import Result
from graphad_neo4j.store.reporting import StoredSource
from graphad_neo4j.views.report import write_report


@click.command("report", params=[*connection_flags()])
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    default="report.html",
    show_default=True,
    metavar="FILE",
    help="The file to write.",
)
@click.option(
    "--case", "case_ids", multiple=True, metavar="ID", help="Report only this case. Repeatable."
)
@prefix_option
@folder_option
def command(
    output: Path, case_ids: tuple[str, ...], prefix: str, folder: Path | None, **connection: Any
) -> None:
    """Write the cases, their evidence and how they were found to one file that works offline."""
    if folder:
        write_report(Result.load(folder), output, case_ids)
    else:
        with opened(connection) as db:
            write_report(StoredSource(db.connection, prefix), output, case_ids)
    say(f"Wrote {output}. Open it in a browser.")
