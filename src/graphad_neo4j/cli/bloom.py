"""`graphad bloom`: a perspective for the stored results."""

import json
from pathlib import Path
from typing import Any

import click

from graphad_neo4j.cli.connecting import connection_flags, folder_option, prefix_option
from graphad_neo4j.cli.exporting import save, workbench
from graphad_neo4j.cli.terminal import say
from graphad_neo4j.errors import ConflictError
from graphad_neo4j.views.bloom import perspective
from graphad_neo4j.views.bloom_merge import is_replaceable, merged, read_perspective
from graphad_neo4j.wording import counted

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command("bloom", params=[*connection_flags()])
@click.option(
    "--output",
    type=_FILE,
    default="graphad-perspective.json",
    show_default=True,
    help="The file to write.",
)
@click.option("--merge", type=_FILE, help="Your own perspective, exported from Bloom, to add to.")
@prefix_option
@folder_option
def command(
    output: Path, merge: Path | None, prefix: str, folder: Path | None, **connection: Any
) -> None:
    """Write a Bloom perspective: colours by score, search phrases and scene actions."""
    export = read_perspective(merge) if merge else None
    if not is_replaceable(output, export):
        raise ConflictError(
            f"{output} holds other work, which would be lost. Choose another --output or, if it "
            f"is a perspective, add to it with --merge {output}."
        )
    bench = workbench(folder, prefix, connection)
    content = perspective(bench) if export is None else merged(export, bench)
    save(output, json.dumps(content, indent=1).encode())
    say(
        f"Wrote {output}, with {counted(len(bench.phrases), 'search phrase')} and "
        f"{counted(len(bench.actions), 'scene action')} from graphad."
    )
    say("Import it in Bloom's perspective gallery, then search for: " + bench.marked("Open cases"))
