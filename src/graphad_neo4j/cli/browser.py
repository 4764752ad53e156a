"""`graphad browser`: saved queries and a style sheet for Neo4j Browser."""

from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, folder_option, prefix_option
from graphad_neo4j.cli.exporting import save, workbench
from graphad_neo4j.cli.terminal import say
from graphad_neo4j.views.browser import browser_files

_USES = {
    ".csv": "import under Saved Cypher, in the newer Browser",
    ".zip": "drop on the classic Browser",
    ".grass": "drop on the classic Browser, for colours and captions",
}


@click.command("browser", params=[*connection_flags()])
@click.option(
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    default="graphad-browser",
    show_default=True,
    help="The folder to write to.",
)
@prefix_option
@folder_option
def command(output: Path, prefix: str, folder: Path | None, **connection: Any) -> None:
    """Write the templates as saved queries for Neo4j Browser, and a style sheet."""
    bench = workbench(folder, prefix, connection)
    say(f"Writing {len(bench.saved)} saved queries and a style sheet.")
    for name, content in browser_files(bench).items():
        save(file := output / name, content)
        say(f"  {file}: {_USES[file.suffix]}")
