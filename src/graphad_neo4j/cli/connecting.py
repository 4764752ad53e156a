"""The options of commands that reach Neo4j. None takes a password: others can read arguments."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from pydantic import Field

from graphad_neo4j.cli.flags import Flag, flags
from graphad_neo4j.options import Options

if TYPE_CHECKING:
    from graphad_neo4j.store.database import Database


class Connecting(Options):
    env_file: Path | None = Field(
        default=None,
        description="A file with the NEO4J_* variables, such as Aura's. By default the "
        "environment, or else the server of graphad local.",
    )
    database: str | None = Field(
        default=None, description="By default NEO4J_DATABASE, or else your home database."
    )
    concurrency: int | None = Field(
        default=None, ge=1, description="The most transactions at a time. Default: 2."
    )

    def open(self) -> Database:
        from graphad_neo4j.store.database import connect

        return connect(**self.model_dump(exclude_none=True))


def connection_flags() -> list[Flag]:
    return flags(Connecting, "Connection")


def opened(options: dict[str, Any]) -> Database:
    return Connecting(**{name: options.get(name) for name in Connecting.model_fields}).open()


prefix_option = click.option(
    "--prefix", default="graphad", show_default=True, help="The prefix of the stored results."
)
folder_option = click.option(
    "--from",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Use a folder that run --output wrote, and no database.",
)
