"""`graphad serve`: the worker behind the Cypher procedures."""

import asyncio
import logging
import signal
from contextlib import suppress
from pathlib import Path

import click

from graphad_neo4j.worker import protocol
from graphad_neo4j.worker.server import Worker
from graphad_neo4j.worker.settings import VARIABLE, Settings


@click.command("serve")
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help=f"The plugin's graphad.conf. Variables such as {VARIABLE}SECRET win over it.",
)
@click.option("--check", is_flag=True, help="Only test whether such a worker answers.")
def command(config: Path | None, check: bool) -> None:
    """Compute for CALL graphad.*, until stopped. The worker needs no database account."""
    settings = Settings.read(config)
    if check:
        protocol.check(settings)
        click.echo(f"A worker answers at {settings.host}:{settings.port}.")
        return
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with suppress(KeyboardInterrupt):
        # asyncio turns only Ctrl-C into an orderly end.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        asyncio.run(Worker(settings).serve())
