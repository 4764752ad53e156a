"""`graphad local`: a Neo4j server on this machine."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path

import click

from graphad_neo4j.local import DEFAULT_VERSION, VERSIONS, LocalServer, Status
from graphad_neo4j.local.home import USER

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The server's folder. Default: GRAPHAD_HOME, or else one in your user data folder.",
)
version_option = click.option(
    "--version",
    type=click.Choice(list(VERSIONS)),
    help=f"Neo4j version. Default: the one the home already has, or else {DEFAULT_VERSION}.",
)


@click.group("local")
def command() -> None:
    """Run a Neo4j server on this machine."""


@command.command()
@home_option
@version_option
@click.option(
    "--dump",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A neo4j-admin dump to load into a new home.",
)
@click.option("--heap", metavar="SIZE", help="Largest Java heap, such as 512m or 4g.")
@click.option("--no-plugin", is_flag=True, help="Leave out the procedures and their worker.")
def start(
    home: Path | None, version: str | None, dump: Path | None, heap: str | None, no_plugin: bool
) -> None:
    """Start the server and its worker in the background, downloading Neo4j the first time."""
    server = LocalServer(home, version)
    was_running = server.status().running
    click.echo(_described(server.start(dump=dump, heap=heap, plugin=not no_plugin)))
    for option, given in (("--heap", heap), ("--no-plugin", no_plugin)):
        if was_running and given:
            click.echo(f"It was running already, so {option} has no effect. Stop it first.")


@command.command()
@home_option
def stop(home: Path | None) -> None:
    """Stop the server and its worker. The data stays."""
    server = LocalServer(home)
    if server.stop():
        click.echo(f"Stopped Neo4j. Its data stays in {server.home}.")
    else:
        click.echo(f"Neo4j is not running in {server.home}.")


@command.command()
@home_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def status(home: Path | None, as_json: bool) -> None:
    """Say whether the server runs, and where. Exits with 1 if it does not."""
    found = LocalServer(home).status()
    click.echo(json.dumps(asdict(found), default=str, indent=2) if as_json else _described(found))
    if not found.running:
        raise click.exceptions.Exit(1)


def _described(found: Status) -> str:
    if not found.running:
        return f"Neo4j is not running in {found.home}."
    worker = f"process {found.worker_pid}" if found.worker_pid else "not running"
    return (
        f"Neo4j {found.version} is running in {found.home} (process {found.pid}).\n"
        f"  Browser   {found.browser_url}\n"
        f"  Bolt      {found.uri}\n"
        f"  Worker    {worker}\n"
        f"  Log in    as {USER}, with the password in {found.env_file}\n"
        f"  Use it    graphad inspect --env-file {shlex.quote(str(found.env_file))}\n"
        f"  Stop it   graphad local stop --home {shlex.quote(str(found.home))}"
    )
