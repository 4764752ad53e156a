"""`graphad plugin`: the procedures in a Neo4j server of your own."""

import shlex
from fnmatch import fnmatch
from pathlib import Path

import click

from graphad_neo4j.cli.terminal import say
from graphad_neo4j.errors import InputError
from graphad_neo4j.local.plugin_files import PluginFiles, server_setting
from graphad_neo4j.local.plugin_jar import plugin_jar

_ALLOWLIST = "dbms.security.procedures.allowlist"


@click.group("plugin")
def command() -> None:
    """Add the graphad.* procedures to a Neo4j server."""


@command.command()
@click.argument("neo4j_home", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(1, 65535), help="The worker's port, if not the usual.")
def install(neo4j_home: Path, port: int | None) -> None:
    """Put the jar, and a secret for the worker, into NEO4J_HOME's plugins folder.

    Run it again after upgrading graphad. The secret and other settings stay.
    """
    try:
        files = PluginFiles.of_server(neo4j_home.resolve())
        allowed = server_setting(neo4j_home, _ALLOWLIST) or "*"
        files.install()
        files.configure(port)
    except OSError as error:
        raise InputError(f"Cannot install the plugin: {error}.") from error
    steps = [
        "Restart Neo4j.",
        f"Keep the worker running: graphad serve --config {shlex.quote(str(files.config))}",
        "Try it in Browser: CALL graphad.version()",
    ]
    if not any(fnmatch("graphad.*", pattern.strip()) for pattern in allowed.split(",")):
        steps.insert(0, f"Add graphad.* to {_ALLOWLIST} in neo4j.conf.")
    if not files.secret_is_the_servers():
        steps.insert(0, f"Let Neo4j's account, and no other, read {files.config}.")
    say(f"Installed {files.jar}. Now:")
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")


@command.command()
def path() -> None:
    """Print where the jar is, to copy it to another machine or into an image."""
    click.echo(plugin_jar())
